import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sweepOwnedFolders } from '../toolchains/cache-entry.ts';
import { removeFolder, removeWithCheckouts } from '../work-folders.ts';
import {
  DISCARDED,
  type Entry,
  entriesIn,
  isDiscarded,
  type Kind,
  measure,
  namesIn,
  SHELVES,
  statsOf,
} from './entries.ts';
import { whileLocked } from './removal-lock.ts';

export interface CacheLimits {
  maxBytes: number;
  days: number;
  dryRun?: boolean;
  /** Nothing in this folder goes, should it lie in the cache. */
  home: string;
  isDead(owner: string): boolean;
  isElsewhere(owner: string): boolean;
}

export interface Removed {
  path: string;
  kind: Kind | 'work';
  bytes: number;
  usedAt: string;
}

export interface CacheTrim {
  removed: Removed[];
  bytes: number;
  bytesLeft: number;
  /** What is over a limit, and stayed for the sake of a run. */
  bytesInUse: number;
}

const DAY_MS = 24 * 3600_000;
const WORK_FOLDER = /^[\da-f]{8}_(\d+@.+)$/;

/** Removes whole entries, the least recently used first, until none is too old and the rest fit. */
export async function trimCache(cacheDir: string, limits: CacheLimits): Promise<CacheTrim> {
  const trim: CacheTrim = { removed: [], bytes: 0, bytesLeft: 0, bytesInUse: 0 };
  if (!existsSync(cacheDir)) return trim;
  const { maxBytes, days, dryRun } = limits;
  const [cache, home] = [realpathSync(cacheDir), existsSync(limits.home) ? realpathSync(limits.home) : limits.home];
  const count = (kind: Removed['kind'], { path, bytes, usedAt }: Omit<Entry, 'kind' | 'removable'>): void => {
    trim.removed.push({ path, kind, bytes, usedAt: new Date(usedAt).toISOString() });
    trim.bytes += bytes;
  };

  for (const path of workFolders(cache, limits).abandoned) {
    count('work', { path, ...measure(path) });
    if (!dryRun) await removeWithCheckouts(path);
  }

  const entries = entriesIn(cache).filter(({ path }) => !`${home}/`.startsWith(`${path}/`));
  trim.bytesLeft = entries.reduce((sum, { bytes }) => sum + bytes, 0);
  const oldest = Date.now() - days * DAY_MS;
  for (const entry of entries.sort((a, b) => a.usedAt - b.usedAt)) {
    // Newer entries do not pay for an older one that a run holds.
    if (entry.usedAt >= oldest && trim.bytesLeft - trim.bytesInUse <= maxBytes) break;
    if (dryRun ? isFree(cache, entry, limits) : discard(cache, entry, limits)) {
      count(entry.kind, entry);
      trim.bytesLeft -= entry.bytes;
    } else trim.bytesInUse += entry.bytes;
  }
  if (!dryRun) await emptyDiscarded(cache);
  return trim;
}

/** A process on another machine is taken to have ended once its heartbeat has been silent for a day. */
function workFolders(cache: string, { isDead, isElsewhere }: CacheLimits): { living: string[]; abandoned: string[] } {
  const folders = { living: [] as string[], abandoned: [] as string[] };
  for (const name of namesIn(join(cache, 'work'))) {
    const [path, owner] = [join(cache, 'work', name), WORK_FOLDER.exec(name)?.[1]];
    if (owner) folders[(isElsewhere(owner) ? isIdle(path) : isDead(owner)) ? 'abandoned' : 'living'].push(path);
  }
  return folders;
}

const isIdle = (path: string): boolean => (statsOf(path)?.mtimeMs ?? 0) < Date.now() - DAY_MS;

function isFree(cache: string, { path, removable }: Entry, limits: CacheLimits): boolean {
  if (removable === 'always' || (removable === 'idle' && isIdle(path))) return true;
  return workFolders(cache, limits).living.length === 0;
}

/** An entry goes by one rename, so that no run ever finds half of it, whenever `gc` is killed. */
function discard(cache: string, entry: Entry, limits: CacheLimits): boolean {
  const { path, removable } = entry;
  if (removable === 'always' && statsOf(path)?.isFile()) {
    rmSync(path, { force: true });
    return true;
  }
  return whileLocked(cache, () => {
    if (!isFree(cache, entry, limits)) return false;
    if (statsOf(path)) renameSync(path, join(dirname(path), `${DISCARDED}${randomUUID()}`));
    return true;
  });
}

async function emptyDiscarded(cache: string): Promise<void> {
  for (const { folder } of SHELVES) {
    const names = namesIn(join(cache, folder)).filter(isDiscarded);
    for (const name of names) await removeFolder(join(cache, folder, name));
  }
  await sweepOwnedFolders(join(cache, 'tmp'));
}
