import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';

export type Kind = 'mirrors' | 'toolchains' | 'packages' | 'forge-replies' | 'other';

/**
 * When an entry may go. `unused`: while no run has the cache open, as a run remembers where such things are.
 * `idle`: also once no run has marked it for a day. `always`: its readers take a missing one for a miss.
 */
type Removable = 'unused' | 'idle' | 'always';

interface Shelf {
  folder: string;
  /** Nothing else is touched, as DROVER_CACHE may name a folder that holds other things too. */
  names: RegExp;
  kind: Kind;
  removable: Removable;
}

export interface Entry extends Pick<Shelf, 'kind' | 'removable'> {
  path: string;
  bytes: number;
  usedAt: number;
}

/** Of exactly that length, or a folder that is named for a date would pass for one. */
const hash = (length: number): RegExp => new RegExp(`^[\\da-f]{${length}}$`);
const NODE_VERSION = /^\d+\.\d+\.\d+(-[\w.-]+)?$/;
/** An entry on its way out, which no run can find any more. */
export const DISCARDED = '.discarded-';
export const isDiscarded = (name: string): boolean => /^\.discarded-[\da-f-]{36}$/.test(name);

const shelf = (folder: string, names: RegExp, kind: Kind, removable: Removable = 'unused'): Shelf => ({
  folder,
  names,
  kind,
  removable,
});

/** Every place in the cache whose children can go one by one. `work` and `tmp` go with their processes. */
export const SHELVES: readonly Shelf[] = [
  shelf('mirrors', /^[\da-f]{32}\.git$/, 'mirrors', 'idle'),
  shelf('node/conda-forge', NODE_VERSION, 'toolchains'),
  shelf('node/official', NODE_VERSION, 'toolchains'),
  shelf('managers', /^\w+-/, 'toolchains'),
  shelf('programs', /./, 'toolchains'),
  shelf('bin', hash(16), 'toolchains'),
  shelf('maven-extension', hash(16), 'toolchains'),
  shelf('go/standard', /^1\.[\w.]+$/, 'toolchains'),
  shelf('packages', /^(npm|(pnpm|yarn)\w+-[\da-f]{16})$/, 'packages'),
  shelf('go/modules', hash(12), 'packages'),
  shelf('go', /^index$/, 'packages'),
  shelf('rust', hash(12), 'packages'),
  shelf('', /^(maven-files|python-downloads|conda-index)$/, 'packages'),
  shelf('forge-replies', /^([\da-f]{64}|[\da-f-]{36}\.draft)$/, 'forge-replies', 'always'),
  shelf('graphs', hash(40), 'other', 'always'),
  shelf('modules', /\.[\da-f]{8}\.[cm]js$/, 'other'),
];

/** `ensureEntry` makes these, and each holds only its attempts and their marks. */
const BUILT = ['managers', 'programs'];
const PART_OF_BUILT = /^(ready|lock|\w*-\d+-[\da-f]{8})$/;

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function entriesIn(cache: string): Entry[] {
  return SHELVES.flatMap(({ folder, names, kind, removable }) =>
    namesIn(join(cache, folder)).flatMap((name) => {
      const path = join(cache, folder, name);
      if (name.startsWith('.') || !names.test(name) || (BUILT.includes(folder) && !isBuilt(path))) return [];
      // A link is a person's, who keeps that entry elsewhere.
      if (statsOf(path)?.isSymbolicLink()) return [];
      return { path, kind, removable, ...measure(path) };
    }),
  );
}

function isBuilt(path: string): boolean {
  const parts = namesIn(path);
  return parts.length > 0 && parts.every((name) => PART_OF_BUILT.test(name));
}

/** What it takes on disk, and when anything in it was last written or read. No link is followed. */
export function measure(root: string): Pick<Entry, 'bytes' | 'usedAt'> {
  const found = { bytes: 0, usedAt: 0 };
  const linked = new Set<number>();
  const pending = [root];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    const stats = statsOf(path);
    if (!stats || linked.has(stats.ino)) continue;
    if (stats.isDirectory()) for (const name of namesIn(path)) pending.push(`${path}/${name}`);
    else if (stats.nlink > 1) linked.add(stats.ino);
    // This walk reads every folder, and every search for a Node reads each `ready`.
    const readAt = stats.isFile() && path !== `${root}/ready` ? stats.atimeMs : 0;
    found.bytes += stats.blocks * 512;
    // An archive can give its files any time.
    found.usedAt = Math.max(found.usedAt, ...[stats.mtimeMs, readAt].filter((time) => time <= Date.now() + 60_000));
  }
  return found;
}

export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
