import { isChange, type Status } from '../model/row.ts';
import { rowsIn } from './scope.ts';
import { lockRow } from './stored-row.ts';
import type { Database } from './tables.ts';
import { writeRow } from './write-row.ts';

/** Where a migration came from: a recipe and its options, or a file. Never its code. */
export interface MigrationRecord {
  name: string;
  source: unknown;
  hash: string;
}

/** Rows whose work came from the definition, and has not landed or been turned down. */
const IN_FLIGHT: Status[] = ['baselined', 'verified', 'open', 'green', 'review', 'stuck'];

/** Records a definition. When it has changed, what the old one made starts again. */
export async function register(db: Database, { name, source, hash }: MigrationRecord): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    const known = await transaction.selectFrom('migrations').select('hash').where('name', '=', name).executeTakeFirst();
    const definition = { source: JSON.stringify(source), hash };
    await transaction
      .insertInto('migrations')
      .values({ name, ...definition })
      .onConflict((conflict) => conflict.column('name').doUpdateSet(definition))
      .execute();
    if (!known || known.hash === hash) return;
    for (const { id } of await rowsIn(transaction, { migration: name }).select('id').execute()) {
      const stored = await lockRow(transaction, id);
      const { status, reason, merging } = stored.row;
      const outdated = IN_FLIGHT.includes(status) || reason?.code === 'no-change';
      if (!outdated || merging || reason?.resumeAt === 'blocked' || !isChange(stored.row)) continue;
      const why = 'The definition changed.';
      await writeRow(transaction, stored, { actor: 'run', action: 'restart', patch: { status: 'queued' }, why });
    }
  });
}
