import { chmodSync, lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { dirname } from 'node:path/posix';
import { setImmediate as breathe } from 'node:timers/promises';
import { codeOf } from '../../../model/errors.ts';
import { isWithin, raw, STAGING, type Tree } from './view.ts';

/** A stamp for each path. It differs whenever the entry does. */
export type Listing = Map<string, string>;

export interface Difference {
  removed: string[];
  /** A folder comes before what it holds. */
  changed: string[];
}

/** File times advance in ticks, so a write within this long of a stamp might leave it the same. */
export const CLOCK_TICK_MS = 20;

const ENTRIES_AT_A_TIME = 500;

const isGone = (error: unknown): boolean => ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '');

/** Whether a path leads through no link. What relies on it follows with no `await`, so no other pod's change comes between. */
export function isDirect(path: string): boolean {
  try {
    return realpathSync.native(raw(path), 'latin1') === path;
  } catch (error) {
    if (isGone(error)) return false;
    throw error;
  }
}

export function statOf(source: string): Stats | undefined {
  try {
    return lstatSync(raw(source));
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
}

export function stampOf(stats: Stats): string {
  return stats.isDirectory()
    ? `${stats.mode}`
    : [stats.mode, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
}

/** The least that an entry's owner must be allowed, for it to travel. */
export const ownersMode = (isFolder: boolean): number => (isFolder ? 0o700 : 0o400);

/** Files, folders and links. With `unlock`, those that their owner could not read are opened first. */
export async function list(trees: readonly Tree[], { unlock = false } = {}): Promise<Listing> {
  const listing: Listing = new Map();
  const folders: Tree[] = [];
  function note(entry: Tree, isListed: boolean): void {
    let stats = statOf(entry.source);
    if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) return;
    const least = ownersMode(stats.isDirectory());
    if (unlock && (stats.mode & least) !== least) {
      chmodSync(raw(entry.source), stats.mode | least);
      stats = lstatSync(raw(entry.source));
    }
    if (isListed) listing.set(entry.path, stampOf(stats));
    if (stats.isDirectory()) folders.push(entry);
  }

  for (const tree of trees) if (isDirect(dirname(tree.source))) note(tree, true);
  let pauseAt = ENTRIES_AT_A_TIME;
  for (const folder of folders) {
    if (listing.size > pauseAt) pauseAt = await breathe(listing.size + ENTRIES_AT_A_TIME);
    if (!isDirect(folder.source)) continue;
    const below = trees.filter(({ path }) => isWithin(path, folder.path));
    for (const name of readdirSync(raw(folder.source), 'latin1')) {
      const path = `${folder.path}/${name}`;
      if (name.startsWith(STAGING) || below.some((tree) => tree.path === path)) continue;
      note({ path, source: `${folder.source}/${name}` }, !below.some((tree) => isWithin(tree.path, path)));
    }
  }
  return listing;
}

export function difference(before: Listing, now: Listing): Difference {
  const removed = new Set([...before.keys()].filter((path) => !now.has(path)));
  // A tree may remain while the folder above it leaves the view, and takes the tree with it.
  const goesWithParent = (path: string): boolean =>
    path !== '/' && (removed.has(path) || goesWithParent(dirname(path)));
  const changed = [...now].filter(([path, stamp]) => before.get(path) !== stamp || goesWithParent(path));
  return { removed: [...removed], changed: changed.map(([path]) => path) };
}
