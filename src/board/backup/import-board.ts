import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { sql } from 'kysely';
import { codeOf, DroverError, messageOf, saysDiskFull } from '../../model/errors.ts';
import { FORMAT_STEPS, upgradeFormat } from '../format.ts';
import { tableNames } from '../snapshot.ts';
import { openSqlite } from '../sqlite.ts';
import type { Database } from '../tables.ts';
import { traitsOf } from '../traits.ts';
import { type Counts, cargoIn, readCargo, TRAVELLING, writeCargo } from './cargo.ts';
import type { Moved } from './export-board.ts';
import { damaged, type Export, readExport } from './read-export.ts';

interface ImportOptions {
  /** Drover's own. */
  version: string;
  /** An empty folder with room for the board, which the caller removes. */
  scratch: string;
  /** Lends the board in the newest format. It is called only once the whole file has proved sound. */
  withTarget(use: (db: Database) => Promise<Counts>): Promise<Counts>;
  signal?: AbortSignal;
}

/** PostgreSQL's codes for a value, a constraint, a table or a right, and a limit. After a lost connection, less is known. */
const REFUSED = /^(22|23|42|54)\w{3}$/;

/**
 * The file becomes a SQLite board of its own format first, which is upgraded as any other and then copied. So the
 * target's one transaction never waits for a slow pipe, and can be repeated.
 */
export async function importBoard(input: Readable, options: ImportOptions): Promise<Moved> {
  const { version, scratch, withTarget, signal } = options;
  const file = await readExport(input, { version, format: FORMAT_STEPS.length });
  const path = join(scratch, 'import.db');
  await writeFile(path, '', { mode: 0o600 });
  const staged = openSqlite(path);
  try {
    await stage(staged, file, options);
    const counts = await withTarget((target) => copy(staged, target, signal).catch(explainRefusal));
    return { header: file.header, counts };
  } finally {
    await staged.destroy();
  }
}

/** A board of any format, or none, will do. */
export async function refuseUnlessEmpty(db: Database): Promise<void> {
  const used: string[] = [];
  for (const table of await tableNames(db)) {
    if (!TRAVELLING.has(table) && table !== 'orders') continue;
    const first = cargoIn(db, table).clearSelect().select(sql`1`.as('one')).limit(1);
    if (await first.executeTakeFirst().catch(explainRefusal)) used.push(table);
  }
  if (used.length === 0) return;
  throw new DroverError(
    'board-not-empty',
    `The board is not empty: it has ${['rows', 'migrations', 'tokens'].find((table) => used.includes(table)) ?? used[0]}.`,
    'Nothing was imported. Choose an empty board with DROVER_HOME or DROVER_DATABASE_URL.',
  );
}

function explainRefusal(error: unknown): never {
  if (!REFUSED.test(codeOf(error) ?? '')) throw error;
  throw new DroverError(
    'board-unusable',
    `PostgreSQL refused the import: ${messageOf(error)}`,
    'Nothing was imported. Check that DROVER_DATABASE_URL names an empty UTF-8 database that its user may write to.',
  );
}

async function stage(staged: Database, { header, batches }: Export, { version, signal }: ImportOptions): Promise<void> {
  await sql`pragma journal_mode = off`.execute(staged);
  await sql`pragma synchronous = off`.execute(staged);
  await upgradeFormat(staged, 'sqlite', version, FORMAT_STEPS.slice(0, header.format));
  await writeCargo(staged, batches, signal).catch((error: unknown) => {
    const isInFile = codeOf(error) === 'ERR_SQLITE_ERROR' && !saysDiskFull(messageOf(error));
    throw isInFile ? damaged(`a record does not fit format ${header.format} (${messageOf(error)}).`) : error;
  });
  await upgradeFormat(staged, 'sqlite', version);
  // As after a kill, what such a run reserved for a call stays spent, and the time that it held is free.
  await staged
    .updateTable('runs')
    .set({ expires_at: null, outcome: sql`coalesce(outcome, 'It had not ended when the board was exported.')` })
    .where('expires_at', 'is not', null)
    .execute();
}

function copy(staged: Database, target: Database, signal?: AbortSignal): Promise<Counts> {
  const isPostgres = traitsOf(target).engine === 'postgres';
  const receipt = { name: 'import', value: randomUUID() };
  let counts: Counts = {};
  return target.transaction().execute(async (transaction) => {
    if (isPostgres) {
      const tables = sql.join([...TRAVELLING.keys(), 'orders'].map((table) => sql.table(table)));
      await sql`set local idle_in_transaction_session_timeout = '5min'`.execute(transaction);
      await sql`lock table ${tables} in exclusive mode`.execute(transaction);
    }
    // The answer to an earlier attempt's commit may have been lost.
    if (await transaction.selectFrom('meta').select('name').where('value', '=', receipt.value).executeTakeFirst())
      return counts;
    await refuseUnlessEmpty(transaction);
    counts = await writeCargo(transaction, readCargo(staged), signal);
    await transaction.deleteFrom('meta').where('name', '=', receipt.name).execute();
    await transaction.insertInto('meta').values(receipt).execute();
    if (isPostgres) for (const table of Object.keys(counts)) await settle(transaction, table);
    return counts;
  });
}

/** New ids follow the imported ones, and the planner learns that the table is no longer empty. */
async function settle(transaction: Database, table: string): Promise<void> {
  if (TRAVELLING.get(table)?.numbered)
    await sql`select setval(pg_get_serial_sequence(${table}, 'id'), max(id)) from ${sql.table(table)}`.execute(
      transaction,
    );
  await sql`analyze ${sql.table(table)}`.execute(transaction);
}
