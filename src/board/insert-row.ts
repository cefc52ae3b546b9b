import { DroverError } from '../model/errors.ts';
import type { NewRow, Patch, Status } from '../model/row.ts';
import { rowsIn } from './scope.ts';
import { readRow } from './stored-row.ts';
import { AWAKE, type Database, now } from './tables.ts';
import { traitsOf } from './traits.ts';
import { appendEvent, UNSCORED_PRIORITY, writeRow } from './write-row.ts';

interface Addition {
  migration: string;
  actor: string;
  origin: string;
  status: Status;
  cells?: Patch;
}

const ROW_KEY = /^(?!.*\.\.)(?!.*\.lock$)([\w.-]{0,199}[\w-])?$/;

/** Gives the row's id, and adds nothing when the target already has a row with this key. */
export async function insertRow(transaction: Database, row: NewRow, addition: Addition): Promise<number> {
  const { target, key = '', kind = 'change', waitsFor = [] } = row;
  const { migration, actor, origin, status, cells } = addition;
  if (!ROW_KEY.test(key)) {
    throw new DroverError(
      'bad-key',
      `The key "${key}" cannot be part of a branch name: use letters, digits, . _ and -.`,
    );
  }
  const same = rowsIn(transaction, { migration }).select('id').where('target', '=', target).where('key', '=', key);
  // On PostgreSQL an insert that conflicts still uses up a number, and each run names all its targets again.
  const known = await same.executeTakeFirst();
  if (known) return known.id;
  const added = await transaction
    .insertInto('rows')
    .values({
      ...{ migration, target, key, kind, origin, status },
      ...{ priority: UNSCORED_PRIORITY, waits: '{}', revision: 0, wake_at: AWAKE, updated_at: now() },
    })
    .onConflict((conflict) => conflict.columns(['migration', 'target', 'key']).doNothing())
    .returning('id')
    .executeTakeFirst();
  if (!added) return (await same.executeTakeFirstOrThrow()).id;
  for (const awaited of new Set(waitsFor)) {
    await readRow(transaction, awaited);
    await transaction.insertInto('dependencies').values({ row_id: added.id, waits_for: awaited }).execute();
  }
  await appendEvent(transaction, added.id, actor, 'add', { to: status });
  await traitsOf(transaction).ring?.(transaction, added.id);
  if (cells)
    await writeRow(transaction, await readRow(transaction, added.id), { actor, action: 'write', patch: cells });
  return added.id;
}
