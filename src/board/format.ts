import { type CreateTableBuilder, sql } from 'kysely';
import { DroverError } from '../model/errors.ts';
import type { Database } from './tables.ts';

export type Engine = 'sqlite' | 'postgres';
export type FormatStep = (db: Database, engine: Engine) => Promise<void>;

/** Step n turns format n - 1 into format n. A released step never changes: add another. */
export const FORMAT_STEPS: readonly FormatStep[] = [createTables];

/** Any number would do, as long as every Drover uses the same. */
const UPGRADE_LOCK = 0x64726f76;

/** Brings a board to the newest format, all in one transaction, or refuses one that is newer still. */
export async function upgradeFormat(
  db: Database,
  engine: Engine,
  version: string,
  steps = FORMAT_STEPS,
): Promise<void> {
  const pendingIn = async (connection: Database): Promise<readonly FormatStep[]> => {
    const entries = await connection.selectFrom('meta').selectAll().execute();
    const meta = Object.fromEntries(entries.map(({ name, value }) => [name, value]));
    const format = Number(meta.format ?? 0);
    if (format <= steps.length) return steps.slice(format);
    throw new DroverError(
      'board-too-new',
      `This board has format ${format}, written by Drover ${meta.written_by}. Drover ${version} reads up to format ${steps.length}.`,
      'Upgrade Drover, or choose another board with DROVER_HOME.',
    );
  };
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

type Table = CreateTableBuilder<string, string>;

function texts(table: Table, ...names: string[]): Table {
  return names.reduce((built, name) => built.addColumn(name, 'text', (column) => column.notNull()), table);
}

function createMeta({ schema }: Database): Promise<void> {
  const table = texts(schema.createTable('meta').ifNotExists(), 'name', 'value');
  return table.addPrimaryKeyConstraint('meta_key', ['name']).execute();
}

async function createTables({ schema }: Database, engine: Engine): Promise<void> {
  const numbered = (name: string): Table =>
    schema
      .createTable(name)
      .addColumn('id', engine === 'sqlite' ? 'integer' : 'serial', (column) => column.primaryKey());
  const ofRow = (table: Table, name = 'row_id'): Table =>
    table.addColumn(name, 'integer', (column) => column.notNull().references('rows.id'));
  const keyed = (name: string, key: string[], ...others: string[]): Table =>
    texts(schema.createTable(name), ...key, ...others).addPrimaryKeyConstraint(`${name}_key`, key);

  const statements = [
    keyed('migrations', ['name'], 'source', 'hash'),
    texts(numbered('rows'), 'migration', 'target', 'key', 'kind', 'origin', 'status', 'waits', 'updated_at')
      .addColumn('reason', 'text')
      .addColumn('subject', 'text')
      .addColumn('priority', 'integer', (column) => column.notNull())
      .addColumn('revision', 'integer', (column) => column.notNull())
      .addColumn('wake_at', 'text')
      .addUniqueConstraint('rows_key', ['migration', 'target', 'key']),
    schema.createIndex('rows_due').on('rows').columns(['migration', 'wake_at']),
    texts(ofRow(schema.createTable('cells')), 'name', 'value')
      .addColumn('set_by_person', 'integer', (column) => column.notNull())
      .addColumn('holds_for', 'text')
      .addPrimaryKeyConstraint('cells_key', ['row_id', 'name']),
    ofRow(ofRow(schema.createTable('dependencies')), 'waits_for').addPrimaryKeyConstraint('dependencies_key', [
      'row_id',
      'waits_for',
    ]),
    schema.createIndex('dependencies_awaited').on('dependencies').column('waits_for'),
    texts(ofRow(numbered('events')), 'at', 'actor', 'action', 'detail'),
    schema.createIndex('events_row').on('events').column('row_id'),
    keyed('leases', ['name'], 'token', 'holder', 'expires_at'),
    keyed('attachments', ['id']).addColumn('content', engine === 'sqlite' ? 'blob' : 'bytea', (column) =>
      column.notNull(),
    ),
    keyed('records', ['migration', 'name'], 'value'),
  ];
  for (const statement of statements) await statement.execute();
}
