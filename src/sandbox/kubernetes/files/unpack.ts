import { type Change, changeIn, END } from './change.ts';
import type { Reader } from './reader.ts';
import { Staging } from './staging.ts';
import { nearest, raw, type Tree } from './view.ts';

interface Bounds {
  trees: readonly Tree[];
  allows(path: string): boolean;
  /** Whether the sender was ever given this path. Removals are applied in one go, so made-up ones would stall Drover. */
  wasSent?(path: string): boolean;
  maxBytes: number;
}

type Applied = Pick<Change, 'kind' | 'path'>;

const MAX_LINE_BYTES = 64 * 1024;
/** What a name costs on a disk, so that the limit on bytes also bounds the number of entries. */
const ENTRY_BYTES = 4096;
/** Paths are held in memory. */
const MAX_PATH_BYTES = 128 * 1024 * 1024;

/** Applies a stream of changes, or none of it if any is out of bounds. The sender may be hostile. */
export async function unpack(reader: Reader, { trees, allows, wasSent, maxBytes }: Bounds): Promise<Applied[]> {
  const stagings = new Map<Tree, Staging>();
  const changes: Applied[] = [];
  const folders = new Set<string>();
  let [bytes, pathBytes] = [0, 0];
  function count(path: string, size: number): void {
    bytes += size + ENTRY_BYTES;
    pathBytes += path.length;
    if (bytes > maxBytes || pathBytes > MAX_PATH_BYTES) throw new Error('the files are too many or too large');
    // Folders that are only implied are made too.
    const parent = path.slice(0, path.lastIndexOf('/'));
    if (parent === '' || folders.has(parent)) return;
    folders.add(parent);
    count(parent, 0);
  }

  try {
    for (let line = await reader.line(MAX_LINE_BYTES); line !== END; line = await reader.line(MAX_LINE_BYTES)) {
      const change = changeIn(line);
      const size = change.kind === 'file' ? change.size : 0;
      count(change.path, size);
      changes.push({ kind: change.kind, path: change.path });
      if (change.kind === 'spoilt') continue;
      const tree = nearest(trees, change.path);
      if (!tree || !allows(change.path)) throw new Error(`${JSON.stringify(`${raw(change.path)}`)} may not be written`);
      if (change.kind === 'removed' && wasSent?.(change.path) === false) continue;
      const staging = stagings.get(tree) ?? new Staging(tree);
      stagings.set(tree, staging);
      await staging.add(change, reader.bytes(size));
    }
    for (const staging of stagings.values()) staging.commit();
    return changes;
  } finally {
    await Promise.all([...stagings.values()].map((staging) => staging.remove()));
  }
}
