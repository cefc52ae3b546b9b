import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { toCsv } from '../../integrations/csv.ts';
import { resolveTargets } from './index.ts';
import { readList, type TargetList } from './list.ts';

const dir = mkdtempSync(join(tmpdir(), 'drover-lists-'));
const REPOSITORIES = ['api', 'web', 'api,v2', 'my app', 'issue #4', 'größe', '-old', 'remote', 'lists/near'];
for (const name of REPOSITORIES) mkdirSync(join(dir, name, '.git'), { recursive: true });
mkdirSync(join(dir, 'target'));
afterAll(() => rmSync(dir, { recursive: true }));

const URL = 'https://git.example/acme/pay.git';

function read(content: string | Uint8Array, name = 'targets.csv'): TargetList {
  writeFileSync(join(dir, name), content);
  const { targets, notes } = readList(name, dir);
  const short = (text: string): string => text.replace(`${dir}/`, '');
  return { targets: targets.map(short), notes: notes.map(short) };
}

describe('a plain list whose name ends in .csv reads like any other', () => {
  test.each([
    ['comments', '# repo, owner; "as of May\napi # old, slow\n\n\tweb\t# new\n'],
    ['commas in a path and a glob', 'api,v2\ngithub:acme/{a,{b,c}}\n'],
    ['a comma in a filter', 'github:acme/*?file=a,b.json\n'],
    ['a comma in a URL', 'https://git.example/a,b.git\napi\n'],
    ['missing paths', 'gone\napi\ngone,too\ntotal\n'],
    ['a repository named like a heading', 'remote\napi\n'],
  ])('with %s', (_, text) => {
    expect(read(text).targets).toEqual(read(text, 'targets.txt').targets);
  });

  test('and says so where its first line could be a heading', () => {
    expect(read('remote\napi\n').notes).toEqual([expect.stringContaining('"remote" is read as a target')]);
    expect(read('Service\napi\n').notes).toEqual([expect.stringContaining('change it to "target"')]);
  });
});

describe('a table', () => {
  test.each([
    ['a BOM and CRLF', `\ufeffTeam,Repository\r\nA,api\r\nB,${URL}\r\n`],
    ['CR alone', `repo,team\rapi,A\r${URL},B`],
    ['semicolons and decimal commas', `Cost;CLONE URL\n1,5;api\n2,25;${URL}\n`],
    ['tabs, empty cells and bare quotes', `a\tnote\trepo_path\n\t"old" app\tapi\n\t5" disk\t${URL}\n`],
    ['a named separator', `sep=|\nteam|url\nA,B|api\nC|${URL}\n`],
    ['quotes and line breaks', `"note","Repo\n(required)"\n"a, ""b""\nweb", "api" \n,"${URL}"\n`],
    ['a title that reads like a heading', `Repositories\n,,\n,Team,Repo\n,,\n,A,api\n,B,${URL}\n,,\n`],
    ['padding', `\u00a0Repo\u00a0URL , x\n\u00a0api\u200b ,1\n ${URL}\u202f,2\n`],
    ['one column, headed like a folder', `target\napi # soon\n# web\n${URL}\n`],
    ['no header', `1;api;A\n2;${URL};B\n`],
    ['no header, and a title', `Wave one\n\napi,A\n${URL},B\n`],
    ['no header, and quotes', `"api"\n"${URL}"\n`],
    ['totals', `repo,cost\napi,1\nSubtotal,1\n${URL},2\n,3\nTotal (2),3\n`],
    ['a header that is repeated', `repo,n\napi,1\nrepo,n\n${URL},2\n`],
    ['numbered rows', `#,Repo\n#1,api\n2,${URL}\n`],
    ['names beside addresses', `Repository,URL,Target\nthe api,api,24\npay,${URL},24\n`],
    ['owner/name beside addresses', `Repo,URL\n,api\nAcme/pay,${URL}\n`],
    ['a column named target among others', `url,target\nhttps://tickets.example/1,api\n,${URL}\n`],
  ])('may have %s', (_, text) => {
    expect(read(text).targets).toEqual(['api', URL]);
  });

  test('may hold any kind of target, under any case of .tsv', () => {
    const targets = ['api,v2', 'my app', 'issue #4', '/gone', 'git@git.example:a/b.git', 'github:acme/{a,b}'];
    const text = ['path', ...targets, 'größe'.normalize('NFD'), 'near'].join('\t1\n');
    expect(read(text, 'lists/T.TSV').targets).toEqual([...targets, 'größe', 'lists/near']);
  });

  test("may be Drover's own export", () => {
    const records = ['-old', URL].map((target) => ({ target, why: '=1;\n- "x"\tweb', pr: { url: `${URL}/1` } }));
    expect(read(`\ufeff${toCsv(records, ['why', 'target', 'pr.url'])}`).targets).toEqual(['-old', URL]);
  });

  test('tells which column was read, and what was left out', async () => {
    read('Wave one\nteam,Repo\nA,api\nB,api\nTotal,2\n');
    expect((await resolveTargets(['@targets.csv'], dir)).notes).toEqual([
      `${dir}/targets.csv: 2 targets in column "Repo".`,
      'Left out as a title, a total or a comment: line 1 ("Wave one"), line 5 ("Total, 2").',
      `${dir}/api is listed twice, and gets one row.`,
    ]);
  });
});

describe('a run stops', () => {
  test.each([
    [
      `path,url\napi,${URL}\n`,
      /line 2: both column 1 \("api"\) and column 2 \("https.*hold targets/,
      /heading "target"/,
    ],
    ['Repo,URL\nacme/api,https://api.acme.example\n', /line 2: .* not the address of/, /github:acme\/api/],
    ['api,web\n', /line 1: both column 1/, /heading "target"/],
    ['\nname,repo\n"a\n\nb",api\n,\n\npay,\n', /line 8: "pay" has no target in column 2/, /Fill it in/],
    ['repo,n\napi,1\nacme/pay,2\n', /line 3: "acme\/pay" is not one URL/, /github:owner\/name/],
    ['repo,n\napi,1\n#N/A,2\n', /line 3: "#N\/A" is not/, /delete the line/],
    [`repo,n\n"${URL}\n${URL}",1\n`, /line 2: .* is not one URL/, /Write one/],
    ['Dienst,Ort\nA,api\n', /line 1: "Ort" is not/, /heading "target"/],
    ['remote,team\napi,A\n', /line 1: "remote" may be a heading/, /\.\/remote/],
    ['repo,team\napi,web,A\n', /line 2: .* more cells than the header/, /quotes/],
    ['team,repo\nA,api\n# B,web\n', /line 3: "# B, web" starts like a comment/, /Delete the line/],
    ['repo,note\napi,"open\nweb,x\n/gone,"y"\n', /line 2: a quote in .* does not close/, /Close it/],
    ['api,v2;x\n', /line 1: .* another separator/, /sep=;/],
    ['repo,n\nhttps://me:hunter2@git.example/a.git,1\n', /line 2: A target URL holds credentials/, /helper/],
    ['repo,n\n,https://me:hunter2@git.example/a.git\n', /line 2: "https:\/\/…@git/, /Fill it in/],
    [Buffer.from('repo\ngröße\n', 'latin1'), /is not UTF-8 text/, /CSV UTF-8/],
    [Buffer.from('repo\napi\n', 'utf16le'), /is not UTF-8 text/, /CSV UTF-8/],
    [Buffer.from('PK\x03\x04\x14\0'), /is a spreadsheet's workbook/, /CSV UTF-8/],
  ])('with the cause and the fix: %#', (content, message, next) => {
    const problem = { code: 'bad-target', message: expect.stringMatching(message), next: expect.stringMatching(next) };
    expect(() => read(content)).toThrow(expect.objectContaining(problem));
  });

  test('at no target, and beyond the limits', () => {
    const rows = (count: number): string => `repo,n\n${`${URL},1\n`.repeat(count)}Total,\n`;
    expect(() => read(rows(0))).toThrow(/names no target/);
    expect(read(rows(10_000)).targets).toHaveLength(10_000);
    expect(() => read(rows(10_001))).toThrow(/at most 10000 targets/);
    expect(() => read(rows(130_000))).toThrow(/over 4 MB/);
  });
});
