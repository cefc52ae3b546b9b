import { sql } from 'kysely';
import type { Commons } from '../model/worker.ts';
import type { Database } from './tables.ts';

/** They are records under a name that no migration can have. */
const EVERYBODY = '';

export function commonsOn(db: Database, migration = EVERYBODY): Commons {
  return {
    change: (name, change) =>
      db.transaction().execute(async (transaction) => {
        // The write takes the lock, whether or not the record was there.
        const { value } = await transaction
          .insertInto('records')
          .values({ migration, name, value: 'null' })
          .onConflict((conflict) => conflict.columns(['migration', 'name']).doUpdateSet({ name: sql`excluded.name` }))
          .returning('value')
          .executeTakeFirstOrThrow();
        const next = change(JSON.parse(value) ?? undefined);
        const record = sql<boolean>`migration = ${migration} and name = ${name}`;
        if (next === undefined) await transaction.deleteFrom('records').where(record).execute();
        else
          await transaction
            .updateTable('records')
            .set({ value: JSON.stringify(next) })
            .where(record)
            .execute();
      }),
  };
}
