import type { Selectable } from 'kysely';
import { DroverError } from '../model/errors.ts';
import type { Row } from '../model/row.ts';
import { type Database, now, type Tables } from './tables.ts';

/** Why a stage leaves alone a row that it picks. A `rest` follows a run that left the row still picked. */
export interface Wait {
  kind: 'later' | 'backoff' | 'rest';
  until: string | null;
  why?: string;
  failures?: number;
  /** It waits for other rows. */
  turn?: boolean;
}

export type Waits = Record<string, Wait>;

/** A row with the bookkeeping that stages do not see. */
export interface StoredRow {
  row: Row;
  origin: string;
  subject: string | null;
  waits: Waits;
  revision: number;
  setByPerson: string[];
  /** The cells that hold for one commit only. */
  verdicts: string[];
}

export function assemble(record: Selectable<Tables['rows']>, cells: Selectable<Tables['cells']>[]): StoredRow {
  const { id, migration, target, key, kind, status, reason, origin, subject, waits, revision } = record;
  return {
    row: {
      ...{ id, migration, target, key, kind, status },
      ...(reason ? { reason: JSON.parse(reason) } : {}),
      ...Object.fromEntries(cells.map(({ name, value }) => [name, JSON.parse(value)])),
    },
    origin,
    subject,
    waits: JSON.parse(waits),
    revision,
    setByPerson: cells.filter((cell) => cell.set_by_person).map((cell) => cell.name),
    verdicts: cells.filter((cell) => cell.holds_for).map((cell) => cell.name),
  };
}

export async function readRow(db: Database, id: number): Promise<StoredRow> {
  const record = await db.selectFrom('rows').selectAll().where('id', '=', id).executeTakeFirst();
  if (!record) throw new DroverError('unknown-row', `The board has no row ${id}.`, 'List the rows with: drover status');
  return assemble(record, await db.selectFrom('cells').selectAll().where('row_id', '=', id).execute());
}

/** Reads a row and holds it until the transaction ends. An update locks on both engines, and `for update` does not. */
export async function lockRow(transaction: Database, id: number): Promise<StoredRow> {
  await transaction.updateTable('rows').set({ updated_at: now() }).where('id', '=', id).execute();
  return readRow(transaction, id);
}
