import { rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../model/errors.ts';

/*
 * A run leaves its sign and then looks for the lock. `gc` takes the lock and then looks for signs. Whichever comes
 * second sees the other. The lock is held for one look and one rename, so both sides are synchronous.
 */
const LOCK = 'removing';
/** An older lock is that of a `gc` which was killed. */
const STALE_MS = 5000;
const PAUSE_MS = 2;

export function awaitRemoval(cache: string): void {
  for (;;) {
    const taken = statSync(join(cache, LOCK), { throwIfNoEntry: false })?.mtimeMs;
    if (taken === undefined || Math.abs(Date.now() - taken) > STALE_MS) return;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
}

/** From here on, the entry is either whole and staying, or gone. */
export function markUsed(cache: string, entry: string): void {
  try {
    utimesSync(entry, new Date(), new Date());
  } catch {
    return; // It is yet to be made.
  }
  awaitRemoval(cache);
}

export function whileLocked<Result>(cache: string, work: () => Result): Result {
  const lock = join(cache, LOCK);
  try {
    writeFileSync(lock, '', { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    awaitRemoval(cache);
    const left = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (left !== undefined && Math.abs(Date.now() - left) > STALE_MS) rmSync(lock, { force: true });
    return whileLocked(cache, work);
  }
  try {
    return work();
  } finally {
    rmSync(lock, { force: true });
  }
}
