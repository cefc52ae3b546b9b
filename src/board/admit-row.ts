import { TITLE } from '../model/plan.ts';
import type { NewRow, Patch } from '../model/row.ts';
import { insertRow } from './insert-row.ts';
import { rowsIn } from './scope.ts';
import type { Database } from './tables.ts';

const FINGERPRINT = 'plan:fingerprint';

export interface Application extends NewRow {
  key: string;
  migration: string;
  actor: string;
  title: string;
  cells: Patch;
  /** Equal for rows that would do the same work. */
  fingerprint: string;
  /** Of the migration's rows that are queued. */
  most: number;
}

/** Adds a row to a bounded queue. Gives its key or that of its queued twin, or nothing where the queue is full. */
export function admitRow(db: Database, application: Application): Promise<string | undefined> {
  const { migration, actor, target, title, fingerprint, most } = application;
  return db.transaction().execute(async (transaction) => {
    // Writing to the migration's record makes those who come at the same moment take turns.
    await transaction
      .insertInto('migrations')
      .values({ name: migration, source: '{}', hash: '' })
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ name: migration }))
      .execute();
    const queued = await rowsIn(transaction, { migration, statuses: ['queued'] })
      .leftJoin('cells', (join) => join.onRef('cells.row_id', '=', 'rows.id').on('cells.name', '=', FINGERPRINT))
      .select(['key', 'value'])
      .execute();
    const twin = queued.find(({ value }) => value === JSON.stringify(fingerprint));
    if (twin || queued.length >= most) return twin?.key;
    const cells = { ...application.cells, [TITLE]: title, [FINGERPRINT]: fingerprint };
    await insertRow(transaction, application, { migration, actor, cells, origin: target, status: 'queued' });
    return application.key;
  });
}
