import { randomUUID } from 'node:crypto';
import { accessSync, constants, realpathSync, rmSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readlink, symlink, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { awaitRemoval } from './cache/removal-lock.ts';

/** Test runners and linters pass over whatever lies under `.cache` or `node_modules`, and globs trip on punctuation. */
const PLAIN_PATH = /^(\/(?!\.|node_modules)[\w.-]+)+$/;
const LINK = 'checkouts';
const HEARTBEAT_MS = 60_000;

interface WorkFolders {
  /** On the cache's file system, so that what is made here can be renamed into it. */
  drafts: string;
  checkouts: string;
  remove(): Promise<void>;
}

export interface Ownership {
  /** Names this process's folder, so that a later run can remove what a killed one left. */
  owner: string;
  isDead(owner: string): boolean;
}

/** This process's own folders, which also tell `drover gc` that the cache is in use. Those of dead processes go first. */
export async function openWorkFolders(cache: string, { owner, isDead }: Ownership): Promise<WorkFolders> {
  const all = join(cache, 'work');
  await mkdir(all, { recursive: true });
  const abandoned = (await readdir(all)).filter((name) => isDead(name.replace(/^[^_]*_/, '')));
  await Promise.all(abandoned.map((name) => removeWithCheckouts(join(all, name))));

  const drafts = join(all, `${randomUUID().slice(0, 8)}_${owner}`);
  await mkdir(drafts, { mode: 0o700 });
  awaitRemoval(cache);
  const elsewhere = PLAIN_PATH.test(cache) ? undefined : [process.env.TMPDIR, '/var/tmp', '/tmp'].find(suitsCheckouts);
  const checkouts = elsewhere ? await mkdtemp(join(realpathSync(elsewhere), 'drover-')) : drafts;
  if (elsewhere) await symlink(checkouts, join(drafts, LINK));
  // Another machine that shares the cache has no other sign of this process.
  const heartbeat = setInterval(() => utimes(drafts, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS).unref();
  function remove(): Promise<void> {
    clearInterval(heartbeat);
    return removeWithCheckouts(drafts);
  }
  return { drafts, checkouts, remove };
}

function suitsCheckouts(dir: string | undefined): boolean {
  try {
    accessSync(dir ?? '', constants.W_OK);
    return PLAIN_PATH.test(realpathSync(dir ?? ''));
  } catch {
    return false;
  }
}

export async function removeWithCheckouts(drafts: string): Promise<void> {
  const checkouts = await readlink(join(drafts, LINK)).catch(() => '');
  if (/\/drover-\w{6}$/.test(checkouts)) await removeFolder(checkouts);
  await removeFolder(drafts);
}

/** For a few files, starting `rm` costs more than removing them. */
export async function removeSmallFolder(dir: string): Promise<void> {
  try {
    rmSync(dir, { recursive: true, force: true });
  } catch {
    await removeFolder(dir);
  }
}

/** `rm` is several times faster than Node on a `node_modules`, and takes none of this process's memory. */
export async function removeFolder(dir: string): Promise<void> {
  const script = 'rm -rf -- "$1" || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }';
  await execa('sh', ['-c', script, 'remove', dir], { stdio: 'ignore', reject: false });
}
