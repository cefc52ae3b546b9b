import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect } from 'vitest';
import { editing, HONEST, isJudge, migration, service, verdict } from './support/fleet.ts';
import { DUMMY_KEY, like, test } from './support/story.ts';

const LADDER = ['--agent', 'anthropic/claude-haiku-4-5', '--agent', 'openai/gpt-5'];
const BRANCH = 'drover/rename';

describe.concurrent('repair by agents', () => {
  test('a small, executed and judged fix merges through provider faults, with its cost, transcript and spans', async ({
    user,
  }) => {
    const faults = [
      { status: 429, headers: { 'retry-after-ms': '10' } },
      { text: 'I was', cut: 'destroy' },
    ];
    const turns = [
      {
        calls: [
          { name: 'edit', input: '{"path": "index' },
          { name: 'read', input: { path: 'escape/secret.txt' } },
        ],
      },
      { calls: [{ name: 'run', input: { command: `env; cat ${user.dir}/home/secret.txt` } }] },
      { calls: [{ name: 'edit', input: HONEST }] },
      { text: `Done, with ${DUMMY_KEY}.\nNOTICED: index.js adds strings too.` },
    ];
    const server = await user.models((request) =>
      isJudge(request) ? verdict('pass') : (faults.shift() ?? turns[request.turn]),
    );
    const traces = [];
    const collector = createServer(async (request, response) => {
      traces.push({ url: request.url, ...request.headers, body: await json(request) });
      response.end('{}');
    });
    await once(collector.listen(0, '127.0.0.1'), 'listening');
    Object.assign(user.env, { LANGFUSE_PUBLIC_KEY: 'pk', LANGFUSE_SECRET_KEY: 'sk' });
    user.env.OTEL_EXPORTER_OTLP_HEADERS = 'x-team=for-another-collector';
    user.env.LANGFUSE_HOST = `http://127.0.0.1:${collector.address().port}`;
    const repo = await user.repo('app', service());
    await user.write({ 'm.ts': migration(), 'home/secret.txt': 'private words' });
    await repo.git('-c', 'alias.link=!ln -s', 'link', `${user.dir}/home`, 'escape');
    await repo.commit({});
    const { stdout } = await user.drover('run', 'm.ts', 'app', '--auto-merge', ...LADDER);
    collector.close();

    const row = await user.show('app', '--transcript');
    expect(row).toMatchObject({ status: 'merged', risk: 2 });
    expect(await repo.git('log', '-1', '--format=%B')).toContain('Drover-Fix: anthropic/claude-haiku-4-5 (model)');
    expect(row.cells.change.findings).toContainEqual({ code: 'noticed', message: like(/adds strings too/) });
    expect(row.runs).toMatchObject([
      { stage: 'migrate', role: 'repair', agent: 'anthropic/claude-haiku-4-5', outcome: like(/^Kept/) },
      { role: 'judge', agent: 'openai/gpt-5', outcome: like(/^Passed/) },
    ]);
    const calls = row.runs.flatMap((run) => run.calls);
    expect(calls.map(({ assumed }) => assumed)).toEqual([true, false, false, false, false, false]);
    expect(row.costUsd).toBeCloseTo(calls.reduce((sum, { usd }) => sum + usd, 0));
    expect(stdout).toMatch(/Models so far: 2 runs/);
    expect((await user.drover('spend')).stdout).toMatch(/repair +anthropic\S+ +1 +5 .*judge: repair +openai/s);

    const { results } = server.requests.findLast((request) => !isJudge(request));
    expect(results).toEqual([like(/./), like(/outside the repository/), like(/CI=true.*No such file/s), 'Done.']);
    expect(server.requests.at(-1).prompt).not.toContain('Done, with');
    expect(JSON.stringify([results, row, traces])).not.toMatch(
      new RegExp(`${DUMMY_KEY}|private words|another-collector`),
    );

    expect(traces[0]).toMatchObject({ url: '/api/public/otel/v1/traces', authorization: `Basic ${btoa('pk:sk')}` });
    const spans = traces.flatMap(({ body }) => body.resourceSpans[0].scopeSpans[0].spans);
    const lineage = (span) =>
      span ? [...lineage(spans.find(({ spanId }) => spanId === span.parentSpanId)), span.name] : [];
    expect(spans.map((span) => lineage(span).join(' > '))).toEqual(
      expect.arrayContaining([
        'row 1 > stage migrate > repair > model anthropic/claude-haiku-4-5',
        'row 1 > stage migrate > repair > tool edit',
        'row 1 > stage merge',
      ]),
    );
  });

  test('the ladder is cheap, strong, strong, sees only regressions, and gives no attempt back', async ({ user }) => {
    const edits = [{ path: 'index.js', new: 'exports.add = () => 0;\n' }, { path: 'test.js', new: '' }, HONEST];
    const attempts = [];
    const server = await user.models((request) => {
      if (isJudge(request)) return verdict('fail', 'It smells.');
      if (request.turn === 0) attempts.push(request);
      return editing(request, edits[attempts.length - 1]);
    });
    const failing = `${service()['test.js']}test('was ever broken', () => { throw new Error('ancient fault'); });\n`;
    await user.repo('app', service({ 'test.js': failing }));
    const skill = (name, pattern) =>
      `---\nname: ${name}\ndescription: D.\nmetadata:\n  match-output: ${pattern}\n---\nAdvice of ${name}.`;
    await user.write({
      'm.ts': migration("repair: { skills: './skills' }"),
      'skills/a/SKILL.md': skill('renames', 'is not a function'),
      'skills/b/SKILL.md': skill('antiques', 'ancient fault'),
    });
    await user.drover('run', 'm.ts', 'app');
    expect(await user.rows()).toMatchObject([{ reason: { code: 'regression' }, costUsd: 0 }]);

    // New agents take up a row that is stuck, with no retry.
    expect((await user.drover('run', 'm.ts', ...LADDER)).exitCode).toBe(1);
    expect(attempts.map(({ model }) => model)).toEqual(['claude-haiku-4-5', 'gpt-5', 'gpt-5']);
    expect(attempts[0].prompt).toMatch(/lib.sum is not a function.*Advice of renames/s);
    expect(attempts[0].prompt).not.toMatch(/ancient|ever broken|antiques/);
    expect(attempts[2].prompt).toMatch(/was undone.*test.js: The edit removes a test/s);
    const { reason, cells } = await user.show('app');
    expect(reason).toMatchObject({ code: 'judge-vetoed', message: like(/It smells/) });
    expect(cells.handOver.tried.map(({ kept }) => kept)).toEqual([false, false, false]);
    expect(cells.change.files.map(({ path }) => path)).toEqual(['lib.js']);

    const asked = server.requests.length;
    await user.write({ 'm.ts': `${migration("repair: { skills: './skills' }")}\n// Edited.` });
    await user.drover('run', 'm.ts', ...LADDER);
    expect([server.requests.length, (await user.show('app')).status]).toEqual([asked, 'stuck']);
  });

  test('a line that no test executes keeps a judged fix at risk 3', async ({ user }) => {
    const edit = { ...HONEST, new: 'a < 0 ? lib.abs(a) : lib.total(' };
    await user.models((request) => (isJudge(request) ? verdict('pass') : editing(request, edit)));
    await user.repo('app', service());
    await user.write({ 'm.ts': migration() });
    await user.drover('run', 'm.ts', 'app', '--auto-merge', ...LADDER);
    expect(await user.rows()).toMatchObject([{ risk: 3, reason: { message: like(/execute all of index.js:2/) } }]);
  });

  test('parallel rows stay under one cap, at a price that is unknown, and go on when it is raised', async ({
    user,
  }) => {
    let mends = false;
    await user.models(async (request) => {
      if (mends) return editing(request, HONEST);
      return { calls: [{ name: 'read', input: { path: '.' } }], usage: { input: 1000, output: 4000 } };
    });
    const names = ['a', 'b', 'c'];
    await Promise.all(names.map((name) => user.repo(name, service())));
    await user.write({ 'm.ts': migration('repair: { remember: false, judge: false }') });
    const run = (usd) =>
      user.drover(
        'run',
        'm.ts',
        ...names,
        '--dry-run',
        '--concurrency',
        '3',
        '--agent',
        'openai-compatible/local',
        '--max-usd',
        usd,
      );
    expect((await run('2')).stderr).toMatch(/No price is known/);
    const rows = await user.rows();
    const stopped = {
      status: 'stuck',
      reason: { code: 'budget-exceeded', message: like(/migration's budget of \$2.00/) },
    };
    expect(rows).toMatchObject([stopped, stopped, stopped]);
    const spent = rows.reduce((sum, { costUsd }) => sum + costUsd, 0);
    expect(spent).toBeGreaterThan(1);
    expect(spent).toBeLessThanOrEqual(2);
    mends = true;
    await run('20');
    expect((await user.rows()).map(({ status }) => status)).toEqual(['verified', 'verified', 'verified']);
  });

  test('a command gets only what it is granted, cannot publish it, and ends with its time', async ({ user }) => {
    Object.assign(user.env, { GRANTED_TOKEN: 'granted-0123456789', ANTHROPIC_API_KEY: DUMMY_KEY });
    const command =
      'grep -q "is not a function" && env && if [ -e slow ]; then sleep 600; fi; echo "// $GRANTED_TOKEN" >>index.js';
    const repair = {
      agents: [{ command, env: ['GRANTED_TOKEN'] }],
      maxAttempts: 1,
      remember: false,
      perRow: { maxMinutes: 0.05 },
    };
    await Promise.all([user.repo('leaky', service()), user.repo('slow', service({ slow: '' }))]);
    await user.write({ 'm.ts': migration(`repair: ${JSON.stringify(repair)}`) });
    await user.drover('run', 'm.ts', 'leaky', 'slow');
    expect(await user.rows()).toMatchObject([
      { reason: { code: 'secret-in-change' } },
      { reason: { code: 'budget-exceeded', message: like(/row's budget of 0.05 minutes/) } },
    ]);
    const { stdout } = await user.drover('show', 'leaky', '--transcript');
    expect(stdout).toContain('GRANTED_TOKEN=[masked GRANTED_TOKEN]');
    expect(stdout).not.toMatch(/ANTHROPIC|granted-0123/);
    expect((await user.drover('show', 'slow', '--transcript')).stdout).toContain('CI=true');
  });

  test('an agent does not run without a sandbox unless the user says so', async ({ user }) => {
    await user.write({ 'm.ts': migration() });
    user.env.PATH = user.dir;
    expect(await user.drover('run', 'm.ts', 'app', '--agent', 'command:true')).toMatchObject({
      exitCode: 2,
      stderr: like(/An agent does not run without a sandbox.*--sandbox none/s),
    });
  });

  test('a HUMAN-TODO is proposed, and merges only once it is gone', async ({ user }) => {
    const repo = await user.repo('app', service());
    await user.write({ 'm.ts': migration() });
    const agent = "command:sed -i 's/lib.sum(a, b);/lib.total(a, b); \\/\\/ HUMAN-TODO: Does it round?/' index.js";
    const run = () => user.drover('run', 'm.ts', 'app', '--auto-merge', '--max-risk', '5', '--agent', agent);
    await run();
    expect(await repo.row()).toMatchObject({
      ...{ status: 'review', branch: BRANCH },
      reason: { code: 'human-todo', message: 'index.js:2: HUMAN-TODO: Does it round?' },
    });
    expect((await user.drover('approve', '1')).exitCode).toBe(2);
    expect((await user.drover('fixes')).stdout).toBe('No fix is remembered.');

    await repo.commit({ 'NEWS.md': 'The base moves.' });
    await run();
    await repo.git('switch', BRANCH);
    await repo.commit({ 'index.js': (await repo.read('index.js')).replace(/ \/\/ HUMAN.*/, '') });
    await repo.git('switch', 'main');
    await run();
    expect(await repo.row()).toMatchObject({ status: 'merged', risk: 3, runs: [{ role: 'repair' }] });
  });

  test('rows that fail alike pay once, and people can export and forget the fix', async ({ user }) => {
    const moved = { 'index.js': "module.exports = require('./src/math');\n" };
    const fleet = {
      first: service(),
      crlf: service({
        'index.js': "// Ours.\r\nconst lib = require('./lib');\r\n  exports.add = (a, b) => lib.sum(a, b);\r\n",
      }),
      moved: service({ ...moved, 'src/math.js': service()['index.js'].replace('./lib', '../lib') }),
      unlike: service({ 'index.js': "const lib = require('./lib');\nexports.add = (x, y) => lib.sum(x, y);\n" }),
    };
    const server = await user.models((request) => editing(request, HONEST));
    const repos = await Promise.all(Object.entries(fleet).map(([name, files]) => user.repo(name, files)));
    await user.write({ 'm.ts': migration('repair: { judge: false }') });
    const run = (...names) =>
      user.drover('run', 'm.ts', '--auto-merge', '--max-risk', '3', '--concurrency', '3', ...LADDER, ...names);
    const prompts = () => server.requests.filter(({ turn }) => turn === 0).map(({ prompt }) => prompt);
    await run('first', 'crlf', 'moved');
    expect(prompts()).toHaveLength(1);
    expect(await repos[1].read('index.js')).toBe(fleet.crlf['index.js'].replace('sum', 'total'));
    await run('unlike');
    expect(prompts()[1]).toMatch(/An example.*\+ *exports.add = \(a, b\) => lib.total/s);
    expect((await user.rows()).map(({ status }) => status)).toEqual(['merged', 'merged', 'merged', 'merged']);
    expect((await user.drover('fixes')).stdout).toMatch(/^1 +2 .*TypeError: lib.sum is not a function/m);

    await user.drover('fixes', 'export', '1', 'skills/lib-total');
    await user.drover('fixes', 'forget', '1', '2');
    await user.repo('late', service());
    await user.drover('run', 'm.ts', 'late');
    expect((await user.show('late')).status).toBe('stuck');
    await user.write({ 'm.ts': migration("repair: { skills: './skills' }") });
    await user.drover('run', 'm.ts', 'late', '--dry-run');
    expect((await user.show('late')).cells.change.repairs).toMatchObject([{ skill: 'lib-total', kept: true }]);
  });
});
