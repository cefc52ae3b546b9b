import { type CreateTableBuilder, sql } from 'kysely';
import type { Database, Engine } from './tables.ts';

type Table = CreateTableBuilder<string, string>;

function texts(table: Table, ...names: string[]): Table {
  return names.reduce((built, name) => built.addColumn(name, 'text', (column) => column.notNull()), table);
}

function numbered({ schema }: Database, engine: Engine, name: string): Table {
  return schema.createTable(name).addColumn('id', engine === 'sqlite' ? 'integer' : 'serial', (id) => id.primaryKey());
}

function integers(table: Table, ...names: string[]): Table {
  return names.reduce((built, name) => built.addColumn(name, 'integer', (column) => column.notNull()), table);
}

function ofRow(table: Table, name = 'row_id'): Table {
  return table.addColumn(name, 'integer', (column) => column.notNull().references('rows.id'));
}

export function createMeta({ schema }: Database): Promise<void> {
  const table = texts(schema.createTable('meta').ifNotExists(), 'name', 'value');
  return table.addPrimaryKeyConstraint('meta_key', ['name']).execute();
}

export async function createTables(db: Database, engine: Engine): Promise<void> {
  const { schema } = db;
  const keyed = (name: string, key: string[], ...others: string[]): Table =>
    texts(schema.createTable(name), ...key, ...others).addPrimaryKeyConstraint(`${name}_key`, key);

  const statements = [
    keyed('migrations', ['name'], 'source', 'hash'),
    texts(numbered(db, engine, 'rows'), 'migration', 'target', 'key', 'kind', 'origin', 'status', 'waits', 'updated_at')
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
    texts(ofRow(numbered(db, engine, 'events')), 'at', 'actor', 'action', 'detail'),
    schema.createIndex('events_row').on('events').column('row_id'),
    keyed('leases', ['name'], 'token', 'holder', 'expires_at'),
    keyed('attachments', ['id']).addColumn('content', engine === 'sqlite' ? 'blob' : 'bytea', (column) =>
      column.notNull(),
    ),
    keyed('records', ['migration', 'name'], 'value'),
  ];
  for (const statement of statements) await statement.execute();
}

export async function addAgentTables(db: Database, engine: Engine): Promise<void> {
  const { schema } = db;
  const ofRun = (name: string): Table =>
    numbered(db, engine, name).addColumn('run_id', 'integer', (column) => column.notNull().references('runs.id'));
  const runs = texts(ofRow(numbered(db, engine, 'runs')), 'migration', 'stage', 'step', 'role', 'agent', 'at');
  const calls = integers(texts(ofRun('calls'), 'model', 'at'), 'input_tokens', 'cached_tokens', 'output_tokens');

  const statements = [
    integers(texts(runs, 'holder'), 'ms', 'held_ms').addColumn('expires_at', 'text').addColumn('outcome', 'text'),
    schema.createIndex('runs_row').on('runs').column('row_id'),
    schema.createIndex('runs_migration').on('runs').column('migration'),
    integers(calls, 'assumed', 'settled').addColumn('usd', 'double precision', (column) => column.notNull()),
    schema.createIndex('calls_run').on('calls').column('run_id'),
    texts(ofRun('transcripts'), 'entry'),
    schema.createIndex('transcripts_run').on('transcripts').column('run_id'),
    integers(texts(ofRow(numbered(db, engine, 'fixes')), 'signature', 'patch', 'agent', 'at'), 'uses', 'forgotten'),
    schema.createIndex('fixes_signature').on('fixes').column('signature'),
    texts(ofRow(schema.createTable('notes')), 'name', 'value').addPrimaryKeyConstraint('notes_key', ['row_id', 'name']),
  ];
  for (const statement of statements) await statement.execute();
}

export async function addTokens(db: Database): Promise<void> {
  await texts(db.schema.createTable('tokens'), 'hash', 'name', 'role', 'owners', 'created_at')
    .addColumn('expires_at', 'text')
    .addColumn('server', 'text')
    .addPrimaryKeyConstraint('tokens_key', ['hash'])
    .execute();
}

export async function addWorkers(db: Database, engine: Engine): Promise<void> {
  const { schema } = db;
  const workers = texts(
    schema.createTable('workers'),
    'id',
    'name',
    'version',
    'state',
    'posts',
    'started_at',
    'expires_at',
  );
  const statements = [
    texts(schema.createTable('orders'), 'migration', 'origin', 'terms').addPrimaryKeyConstraint('orders_key', [
      'migration',
      'origin',
    ]),
    integers(workers, 'slots').addPrimaryKeyConstraint('workers_key', ['id']),
    texts(ofRow(schema.createTable('declines')), 'worker', 'why', 'expires_at').addPrimaryKeyConstraint(
      'declines_key',
      ['row_id', 'worker'],
    ),
    schema.createIndex('rows_awake').on('rows').columns(['migration', 'wake_at', 'priority', 'id']),
    schema.createIndex('rows_turn').on('rows').column('migration').where(sql<boolean>`waits like '%"turn":true%'`),
  ];
  for (const statement of statements) await statement.execute();
  await addAttachmentTimes(db, engine);
  // The first boards of format 1 are older than repairs, and every reader expects the list.
  await db
    .updateTable('cells')
    .set({ value: sql`'{"repairs":[],' || substr(value, 2)` })
    .where('name', '=', 'change')
    .where('value', 'not like', '%"repairs":[%')
    .execute();
}

/**
 * A trigger, so that a run which an older Drover began is covered too. It also fires when the content is there already,
 * and then waits for a `gc` that is removing it. The times lie apart, as SQLite rewrites a whole record to change one.
 */
async function addAttachmentTimes(db: Database, engine: Engine): Promise<void> {
  await texts(db.schema.createTable('attached'), 'id', 'at').addPrimaryKeyConstraint('attached_key', ['id']).execute();
  const time =
    engine === 'sqlite'
      ? "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"
      : `to_char(clock_timestamp() at time zone 'utc', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
  const stamp = `insert into attached (id, at) values (new.id, ${time}) on conflict (id) do update set at = excluded.at`;
  const trigger = 'create trigger stamp_attachment before insert on attachments for each row';
  const statements =
    engine === 'sqlite'
      ? [`${trigger} begin ${stamp}; end`]
      : [
          `create or replace function stamp_attachment() returns trigger language plpgsql as $$ begin ${stamp}; return new; end $$`,
          `${trigger} execute function stamp_attachment()`,
        ];
  for (const statement of [...statements, `insert into attached (id, at) select id, ${time} from attachments`])
    await sql.raw(statement).execute(db);
}
