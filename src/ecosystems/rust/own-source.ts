import { realpath } from 'node:fs/promises';
import { posix } from 'node:path';
import type { SourceFile } from '../../model/tests.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { readInside } from '../reports/untrusted-files.ts';
import { upFrom, type Workspace } from './workspace.ts';

const MAX_BYTES = 4_000_000;
const NOT_SOURCE = /^(benches|examples|fuzz|target|vendor)\/|^build\.rs$|(^|\/|_)tests?(\/|\.rs$)/;

/** A file's lines, with those of its tests left empty. An item is taken to end where its indentation does. */
function withoutTests(text: string): string[] {
  let indent: string | undefined;
  return text.split(/\r?\n/).map((line) => {
    indent ??= /^(\s*)#\[(test\]|cfg\((all\()?test\b)/.exec(line)?.[1];
    if (indent === undefined) return line;
    const rest = line.startsWith(indent) ? line.slice(indent.length) : '';
    if (/^(\}|[^\s/].*[;}]\s*$)/.test(rest)) indent = undefined;
    return '';
  });
}

export const sourceLines = async (root: string, path: string): Promise<string[]> =>
  withoutTests((await readInside(root, path, MAX_BYTES)) ?? '');

export async function ownSource({ dir, files }: Checkout, { members }: Workspace): Promise<SourceFile[]> {
  const root = await realpath(dir);
  const tracked = new Set(files);
  const source: SourceFile[] = [];
  for (const path of files.filter((file) => file.endsWith('.rs'))) {
    const folder = upFrom(posix.dirname(path)).find((one) => tracked.has(posix.join(one, 'Cargo.toml')));
    if (!members.some((member) => member.dir === folder) || NOT_SOURCE.test(posix.relative(`/${folder}`, `/${path}`)))
      continue;
    const code = (await sourceLines(root, path)).filter((line) => !/^\s*(\/\/|$)/.test(line)).join('\n');
    // A file without a function has nothing that could run.
    if (/\bfn \w/.test(code)) source.push({ path, size: code.length });
  }
  return source;
}
