import type { Patch, Row } from '../model/row.ts';
import { Fixes } from './fixes.ts';
import { Notebook } from './notebook.ts';
import { refuseIfStale, type Seen } from './seen.ts';
import { lockRow } from './stored-row.ts';
import type { Database } from './tables.ts';
import { writeRow } from './write-row.ts';

interface Act {
  person: string;
  action: string;
  why?: string;
  /** The act is refused with `stale` if the row no longer is as they saw it. */
  seen?: Seen;
}

/** A person's write. */
export function steerRow(
  db: Database,
  id: number,
  { person, action, why, seen }: Act,
  patchFor: (row: Row) => Patch,
): Promise<Row> {
  let made: { id: number; at: string } | undefined;
  return db.transaction().execute(async (transaction) => {
    const stored = await lockRow(transaction, id);
    const events = transaction.selectFrom('events').select(['id', 'at']).where('row_id', '=', id);
    // The commit's answer may have been lost, and a second approval would answer the next question.
    if (made && (await events.where('id', '=', made.id).where('at', '=', made.at).executeTakeFirst()))
      return stored.row;
    if (seen) refuseIfStale(stored, seen);
    const write = { actor: `person:${person}`, action, patch: patchFor(stored.row), byPerson: true, why };
    if (write.patch.status === 'closed') await new Fixes(transaction).forgetTaughtBy(id);
    const retries = write.patch.status && !write.patch.reason && !write.patch.approved;
    if (retries) await new Notebook(transaction, id).turnPage(stored.row);
    const { row } = await writeRow(transaction, stored, write);
    made = await events.orderBy('id', 'desc').limit(1).executeTakeFirst();
    return row;
  });
}
