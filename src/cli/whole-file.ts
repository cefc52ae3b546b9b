import { randomBytes } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { access, constants, link, lstat, open, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Writable } from 'node:stream';
import { codeOf, DroverError } from '../model/errors.ts';

const exists = (path: string): DroverError =>
  new DroverError('file-exists', `${path} exists.`, 'Name another file, or replace it with --force.');

/** Makes a file that only its owner can read, and that appears whole or not at all. Each call of `start` empties it. */
export async function writeWholeFile<Result>(
  path: string,
  { replace = false }: { replace?: boolean },
  write: (start: () => Writable) => Promise<Result>,
): Promise<Result> {
  const earlier = await lstat(path).catch(() => undefined);
  if (earlier && !earlier.isFile())
    throw new DroverError('usage', `${path} is no plain file.`, 'Name a file, or - for standard output.');
  if (earlier && !replace) throw exists(path);
  const draftPath = (): string => join(dirname(path), `.drover-${randomBytes(6).toString('hex')}.partial`);
  const drafts: string[] = [];
  await access(dirname(path), constants.W_OK).catch((error: unknown) => {
    throw new DroverError('usage', `No file can be made in ${dirname(path)} (${codeOf(error)}).`);
  });
  try {
    // A stream that failed may still be writing, so each start has a file of its own.
    const result = await write(() => {
      drafts.push(draftPath());
      return createWriteStream(drafts.at(-1) as string, { flags: 'wx', mode: 0o600 });
    });
    const draft = drafts.at(-1) as string;
    await flush(draft);
    await (replace ? rename(draft, path) : placeIfAbsent(draft, path));
    // Not every file system can flush a folder.
    await flush(dirname(path)).catch(() => {});
    return result;
  } finally {
    for (const draft of drafts) await rm(draft, { force: true });
  }
}

/** A link fails where a file has appeared meanwhile. Some file systems, as on a USB stick, have no links. */
async function placeIfAbsent(draft: string, path: string): Promise<void> {
  await link(draft, path).catch(() => {
    if (existsSync(path)) throw exists(path);
    return rename(draft, path);
  });
}

async function flush(path: string): Promise<void> {
  const file = await open(path, 'r');
  await file.sync().finally(() => file.close());
}
