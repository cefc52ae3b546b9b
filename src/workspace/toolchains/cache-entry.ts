import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, readlink, rename, rm, stat, symlink, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../model/errors.ts';

const HEARTBEAT_MS = 5_000;
const SILENCE_MS = 60_000;

/** The finished content of an entry, provided that the file `proof` is still in it. */
export async function finishedEntry(entry: string, proof: string): Promise<string | undefined> {
  const attempt = await readFile(join(entry, 'ready'), 'utf8').catch(() => '');
  const content = join(entry, attempt, 'content');
  return attempt && existsSync(join(content, proof)) ? content : undefined;
}

/**
 * Builds an entry once, however many processes ask. Each attempt has a folder of its own and is named in `ready`
 * last, so neither a killed attempt nor a child that outlives it is ever trusted, and nothing has to be moved.
 */
export async function ensureEntry(
  entry: string,
  proof: string,
  build: (content: string) => Promise<void>,
  signal?: AbortSignal,
): Promise<string> {
  for (;;) {
    signal?.throwIfAborted();
    const finished = await finishedEntry(entry, proof);
    if (finished) return finished;
    const attempt = await makeOwnedFolder(entry);
    try {
      if (await takeLock(entry, attempt)) return await buildLocked(entry, attempt, proof, build);
    } finally {
      if ((await finishedEntry(entry, proof)) !== join(entry, attempt, 'content')) await remove(join(entry, attempt));
    }
    await sleep(200);
  }
}

/** Makes a folder whose name tells other processes whether its owner still lives, and returns that name. */
export async function makeOwnedFolder(parent: string): Promise<string> {
  const name = `${hostTag()}-${process.pid}-${randomBytes(4).toString('hex')}`;
  await mkdir(parent, { recursive: true });
  await mkdir(join(parent, name));
  return name;
}

/** Removes what killed processes left in `parent`. */
export async function sweepOwnedFolders(parent: string): Promise<void> {
  const names = await readdir(parent).catch(() => []);
  await Promise.all(names.filter(ownerIsDead).map((name) => remove(join(parent, name))));
}

async function buildLocked(
  entry: string,
  attempt: string,
  proof: string,
  build: (content: string) => Promise<void>,
): Promise<string> {
  const folder = join(entry, attempt);
  const heartbeat = setInterval(() => utimes(folder, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
  try {
    const finished = await finishedEntry(entry, proof);
    if (finished) return finished;
    await sweepOwnedFolders(entry);
    await build(join(folder, 'content'));
    await writeFile(join(folder, 'ready'), attempt);
    // A rival that took the lock for abandoned may have finished first, and its content may be in use.
    const rival = await finishedEntry(entry, proof);
    if (rival) return rival;
    await rename(join(folder, 'ready'), join(entry, 'ready'));
    return join(folder, 'content');
  } finally {
    clearInterval(heartbeat);
    await rm(join(entry, 'lock'), { force: true });
  }
}

/** The lock only saves work: two holders would build twice, and both results would be sound. */
async function takeLock(entry: string, attempt: string): Promise<boolean> {
  const lock = join(entry, 'lock');
  try {
    await symlink(attempt, lock);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
  const holder = await readlink(lock).catch(() => undefined);
  if (holder === undefined) return false;
  const lastBeat = (await stat(join(entry, holder)).catch(() => undefined))?.mtimeMs ?? 0;
  if (ownerIsDead(holder) || Date.now() - lastBeat > SILENCE_MS) await rm(lock, { force: true });
  return false;
}

function ownerIsDead(name: string): boolean {
  const [, host, pid] = /^(\w*)-(\d+)-[0-9a-f]{8}$/.exec(name) ?? [];
  if (host !== hostTag()) return false;
  try {
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

// Short, because conda must fit a prefix into the space that its binaries reserve.
const hostTag = (): string => hostname().replace(/\W/g, '').slice(-12);

// An orphaned download may still be writing here. What stays is swept another time.
const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true }).catch(() => {});
