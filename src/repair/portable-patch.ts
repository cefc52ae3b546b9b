import { extname } from 'node:path';
import { parsePatch, type StructuredPatch } from 'diff';
import type { RepoReader } from '../migration/steps.ts';
import { kindOf } from '../verify/tamper/file-kind.ts';

/** Lines that go and lines that come, with the lines that stood around them, nearest first. */
interface Block {
  above: string[];
  removed: string[];
  added: string[];
  below: string[];
  atStart: boolean;
}

type Reader = Pick<RepoReader, 'files' | 'read'>;

const MAX_OTHER_FILES = 20;

/**
 * The files that a unified diff gives in a repository other than the one it was made for. The changed lines must be
 * there, apart from their indentation. Their neighbours, their place and the file's name may differ.
 */
export async function transplant(patch: string, repo: Reader): Promise<Map<string, string> | undefined> {
  const files = new Map<string, string>();
  const textOf = async (path: string): Promise<string | undefined> =>
    files.get(path) ?? (repo.files.includes(path) ? repo.read(path).catch(() => undefined) : undefined);
  for (const file of parsePatch(patch)) {
    const [from, to] = [file.oldFileName, file.newFileName].map((name) =>
      name === '/dev/null' ? undefined : name?.replace(/^[ab]\//, ''),
    );
    const blocks = blocksOf(file);
    if (to === undefined || blocks.length === 0) return undefined;
    if (from === undefined) {
      if (repo.files.includes(to)) return undefined;
      files.set(to, `${blocks.flatMap(({ added }) => added).join('\n')}\n`);
      continue;
    }
    const here = patched(await textOf(from), blocks);
    if (here !== undefined) {
      files.set(from, here);
      continue;
    }
    // Only lines that go can show that another file has the same fault.
    const telling = blocks.some(({ removed }) => removed.some((line) => /\w{3}/.test(line)));
    const others: [string, string][] = [];
    for (const path of telling ? repo.files.filter((other) => extname(other) === extname(from)) : []) {
      const text = await textOf(path);
      const result = patched(text, blocks);
      if (result !== undefined && kindOf(path, text ?? '', repo.files) === 'source') others.push([path, result]);
    }
    if (others.length === 0 || others.length > MAX_OTHER_FILES) return undefined;
    for (const [path, text] of others) files.set(path, text);
  }
  return files.size > 0 ? files : undefined;
}

function blocksOf({ hunks }: StructuredPatch): Block[] {
  return hunks.flatMap(({ lines: all, oldStart }) => {
    const lines = all.filter((line) => !line.startsWith('\\')).map((line) => line.replace(/^(.)\ufeff|\r$/g, '$1'));
    const marked = (part: string[], marks: string): string[] =>
      part.filter((line) => marks.includes(line[0] ?? ' ')).map((line) => line.slice(1));
    const marks = lines.map((line) => line[0] ?? ' ').join('');
    return Array.from(marks.matchAll(/[-+]+/g), ({ index, 0: { length } }) => ({
      above: marked(lines.slice(0, index), ' -').reverse(),
      removed: marked(lines.slice(index, index + length), '-'),
      added: marked(lines.slice(index, index + length), '+'),
      below: marked(lines.slice(index + length), ' -'),
      atStart: index === 0 && oldStart <= 1,
    }));
  });
}

function patched(text: string | undefined, blocks: readonly Block[]): string | undefined {
  if (text === undefined) return undefined;
  const bom = text.startsWith('\ufeff') ? '\ufeff' : '';
  const lines = text.slice(bom.length).split(/(?<=\n)/);
  const bare = lines.map((line) => line.trim());
  const placed = blocks
    .map((block) => ({ ...block, at: placeOf(block, bare) }))
    .sort((a, b) => b.at - a.at || b.removed.length - a.removed.length);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  let limit = lines.length;
  for (const { at, removed, added } of placed) {
    if (at < 0 || at + removed.length > limit) return undefined;
    const indentOf = (line = ''): string => /^[ \t]*/.exec(line)?.[0] ?? '';
    const [theirs, ours] = removed.length > 0 ? [indentOf(removed[0]), indentOf(lines[at])] : ['', ''];
    const indented = added.map((line) =>
      line !== '' && line.startsWith(theirs) ? ours + line.slice(theirs.length) : line,
    );
    const opensLine = at > 0 && !lines[at - 1]?.endsWith('\n') ? [newline] : [];
    lines.splice(at, removed.length, ...opensLine, ...indented.map((line) => line + newline));
    limit = at;
  }
  const result = bom + lines.join('');
  return text.endsWith('\n') ? result : result.replace(/\r?\n$/, '');
}

/** The one place whose neighbours agree best, or -1. */
function placeOf({ above, removed, below, atStart }: Block, lines: readonly string[]): number {
  const agreeing = (wanted: readonly string[], from: number, step: number): number => {
    const differs = wanted.findIndex((line, offset) => line.trim() !== lines[from + offset * step]);
    return differs < 0 ? wanted.length : differs;
  };
  const weight = (part: string[]): number => part.filter((line) => line.trim()).length;
  const places = Array.from({ length: lines.length + 1 }, (_, at) => at)
    .filter((at) => agreeing(removed, at, 1) === removed.length)
    .map((at) => {
      const neighbours = [
        above.slice(0, agreeing(above, at - 1, -1)),
        below.slice(0, agreeing(below, at + removed.length, 1)),
      ];
      return { at, score: weight(neighbours.flat()) };
    })
    .sort((a, b) => b.score - a.score);
  const [best, second] = places;
  if (best && best.score !== second?.score && (removed.length > 0 || best.score > 0)) return best.at;
  // An import that went to the very top. Above a shebang or a directive, it would change what the file means.
  if (removed.length > 0 || !atStart) return -1;
  return lines.findIndex((line) => !/^(#!|\/[/*]|\*|['"]use \w+['"]|$)/.test(line));
}
