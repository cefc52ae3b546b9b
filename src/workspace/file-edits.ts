import { entriesOf, GitError } from './git.ts';
import type { Mirror } from './mirror.ts';

/** One file in two trees. A side on which it does not exist is absent. */
export interface FileEdit {
  path: string;
  before?: string;
  after?: string;
  /** Why its text is not the whole story. Except for `mode`, the text is then given as empty. */
  opaque?: 'link' | 'mode' | 'binary' | 'large';
}

const MAX_FILE_BYTES = 1024 * 1024;
const ABSENT = '000000';
const REGULAR = /^(000000|100644|100755)$/;

export async function pathsBetween(mirror: Mirror, from: string, to: string): Promise<string[]> {
  return entriesOf(await mirror.git(['diff-tree', '-r', '-z', '--name-only', from, to]));
}

export async function pathsIn(mirror: Mirror, tree: string): Promise<string[]> {
  return entriesOf(await mirror.git(['ls-tree', '-r', '-z', '--name-only', tree]));
}

export async function pathsHolding(mirror: Mirror, tree: string, text: string): Promise<string[]> {
  const found = await mirror.git(['grep', '-l', '-z', '-I', '-F', '-e', text, tree]).catch((error: unknown) => {
    if (error instanceof GitError && error.exitCode === 1) return '';
    throw error;
  });
  return entriesOf(found).map((entry) => entry.slice(tree.length + 1));
}

/** Those of these paths that differ, read from git's objects, which nothing in a checkout can alter. */
export async function editsBetween(
  mirror: Mirror,
  from: string,
  to: string,
  paths: readonly string[],
): Promise<FileEdit[]> {
  if (paths.length === 0) return [];
  const only = paths.map((path) => `:(literal)${path}`);
  const raw = await mirror.git(['diff-tree', '-r', '-z', '--raw', from, to, '--', ...only]);
  const edits: FileEdit[] = [];
  for (const [, oldMode = '', newMode = '', oldId = '', newId = '', path = ''] of raw.matchAll(
    /:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g,
  )) {
    const sides = [oldMode === ABSENT ? undefined : oldId, newMode === ABSENT ? undefined : newId];
    const edit = (opaque: FileEdit['opaque'], [before, after]: typeof sides = sides.map((id) => id && '')): void =>
      void edits.push({ path, before, after, opaque });
    if (!REGULAR.test(oldMode) || !REGULAR.test(newMode)) edit('link');
    else if (await anyIsLarge(mirror, sides)) edit('large');
    else {
      const texts = await Promise.all(sides.map((id) => id && mirror.git(['cat-file', 'blob', id], { exact: true })));
      if (texts.some((text) => text?.includes('\0'))) edit('binary');
      else edit(oldMode !== newMode && sides.every(Boolean) ? 'mode' : undefined, texts);
    }
  }
  return edits;
}

async function anyIsLarge(mirror: Mirror, ids: readonly (string | undefined)[]): Promise<boolean> {
  const input = `${ids.filter(Boolean).join('\n')}\n`;
  const sizes = await mirror.git(['cat-file', '--batch-check=%(objectsize)'], { input });
  return sizes.split('\n').some((size) => Number(size) > MAX_FILE_BYTES);
}
