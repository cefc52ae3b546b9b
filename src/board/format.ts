import { sql } from 'kysely';
import { DroverError } from '../model/errors.ts';
import { addAgentTables, addTokens, addWorkers, createMeta, createTables } from './format-steps.ts';
import type { Database, Engine } from './tables.ts';

export type FormatStep = (db: Database, engine: Engine) => Promise<void>;

/** Step n turns format n - 1 into format n. A released step never changes: add another. */
export const FORMAT_STEPS: readonly FormatStep[] = [createTables, addAgentTables, addTokens, addWorkers];

/** Any number would do, as long as every Drover uses the same. */
const UPGRADE_LOCK = 0x64726f76;

/** Refuses a board that is newer than these steps. */
export async function formatOf(db: Database, version: string, steps = FORMAT_STEPS): Promise<number> {
  const entries = await db.selectFrom('meta').selectAll().execute();
  const meta = Object.fromEntries(entries.map(({ name, value }) => [name, value]));
  const format = Number(meta.format ?? 0);
  if (format <= steps.length) return format;
  throw new DroverError(
    'board-too-new',
    `This board has format ${format}, written by Drover ${meta.written_by}. Drover ${version} reads up to format ${steps.length}.`,
    'Upgrade Drover, or choose another board with DROVER_HOME.',
  );
}

/** Brings a board to the newest format, all in one transaction, or refuses one that is newer still. */
export async function upgradeFormat(
  db: Database,
  engine: Engine,
  version: string,
  steps = FORMAT_STEPS,
): Promise<void> {
  const pendingIn = async (connection: Database): Promise<readonly FormatStep[]> =>
    steps.slice(await formatOf(connection, version, steps));
  const exclusively = (work: (transaction: Database) => Promise<void>): Promise<void> =>
    db.transaction().execute(async (transaction) => {
      // SQLite's transactions exclude each other as it is.
      if (engine === 'postgres') await sql`select pg_advisory_xact_lock(${UPGRADE_LOCK})`.execute(transaction);
      await work(transaction);
    });
  // On PostgreSQL, `if not exists` fails when two connections both find that it does not.
  await (engine === 'postgres' ? exclusively(createMeta) : createMeta(db));
  if ((await pendingIn(db)).length === 0) return;
  await exclusively(async (transaction) => {
    // Another process may have upgraded the board while this one waited for the lock.
    for (const step of await pendingIn(transaction)) await step(transaction, engine);
    await transaction
      .insertInto('meta')
      .values([
        { name: 'format', value: String(steps.length) },
        { name: 'written_by', value: version },
      ])
      .onConflict((conflict) => conflict.column('name').doUpdateSet({ value: sql`excluded.value` }))
      .execute();
  });
}
