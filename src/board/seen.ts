import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { DroverError } from '../model/errors.ts';
import type { StoredRow } from './stored-row.ts';

/** What a person had before them when they acted. */
export interface Seen {
  version?: string;
  /** With `null` for a cell that was empty. */
  cells?: Readonly<Record<string, unknown>>;
}

/** Differs once the status, the reason or the commit does: all that a command or a risk is a judgement of. */
export function versionOf({ row, subject }: Pick<StoredRow, 'row' | 'subject'>): string {
  const judged = JSON.stringify([row.status, row.reason, subject]);
  return createHash('sha256').update(judged).digest('hex').slice(0, 16);
}

/** A cell may have the name of something that every object inherits. */
export const cellOf = (row: Record<string, unknown>, name: string): unknown =>
  (Object.hasOwn(row, name) ? row[name] : null) ?? null;

export function refuseIfStale(stored: StoredRow, { version, cells = {} }: Seen): void {
  const { row } = stored;
  const next = 'Look at it again, and repeat the edit if it still holds.';
  for (const [name, value] of Object.entries(cells)) {
    if (isDeepStrictEqual(cellOf(row, name), value)) continue;
    throw new DroverError('stale', `The ${name} of row ${row.id} has changed meanwhile.`, next);
  }
  if (version !== undefined && version !== versionOf(stored)) {
    const now = row.reason ? `${row.status} (${row.reason.code})` : row.status;
    throw new DroverError('stale', `Row ${row.id} has changed meanwhile, and is now ${now}.`, next);
  }
}
