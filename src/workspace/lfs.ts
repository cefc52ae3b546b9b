import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Checkout } from './checkout.ts';

/** The Git LFS specification keeps a pointer under this size. */
const MAX_POINTER_BYTES = 1024;

/** The files that are Git LFS pointers in a fresh checkout. Drover does not fetch what they point to. */
export async function lfsPointers({ dir, files }: Checkout): Promise<string[]> {
  const read = (path: string): Promise<string> => readFile(join(dir, path), 'utf8');
  const attributes = await Promise.all(files.filter((path) => basename(path) === '.gitattributes').map(read));
  if (!attributes.some((text) => text.includes('filter=lfs'))) return [];
  const pointers: string[] = [];
  for (const path of files) {
    if ((await stat(join(dir, path))).size >= MAX_POINTER_BYTES) continue;
    if (/^version \S+\noid sha256:[0-9a-f]{64}\n/.test(await read(path))) pointers.push(path);
  }
  return pointers;
}
