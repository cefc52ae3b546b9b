import { readdir, readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { PackageFile } from '../../../dependencies.ts';

const WANTED = /\.[cm]?js$|^package\.json$/;
/** A package's own tests and samples never run in its dependents. */
const LEFT_OUT = /^(node_modules|tests?|__tests__|examples?|benchmarks?|docs?)$/;
const MAX_FILE_BYTES = 4_000_000;

/** Takes regular files only, so no link is followed. */
export async function* sourcesIn(root: string, folder = ''): AsyncGenerator<PackageFile> {
  for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
    const path = posix.join(folder, entry.name);
    const leftOut = folder === '' ? LEFT_OUT.test(entry.name) : entry.name === 'node_modules';
    if (entry.isDirectory() && !leftOut) yield* sourcesIn(root, path);
    if (!entry.isFile() || !WANTED.test(path) || (await stat(join(root, path))).size > MAX_FILE_BYTES) continue;
    yield { path, text: await readFile(join(root, path), 'utf8') };
  }
}
