import { type SelectQueryBuilder, sql } from 'kysely';
import { batchesOf, tableNames, untyped, type Values } from '../snapshot.ts';
import type { Database, Tables } from '../tables.ts';
import { traitsOf } from '../traits.ts';

interface Travel {
  key: string[];
  /** The column that can be large. */
  bulk?: string;
  /** The condition on its records, where some stay behind. */
  only?: string;
  /** Its ids come from a sequence. */
  numbered?: true;
}

export interface Batch {
  table: string;
  records: Values[];
}

/** How many records each table has. */
export type Counts = Record<string, number>;

const NUMBERED = { key: ['id'], numbered: true } satisfies Travel;
const GROUP = 25;

/** What an export holds of each table, with every table after those that it refers to. */
export const CARGO: Record<keyof Tables, Travel | 'stays'> = {
  migrations: { key: ['name'] },
  rows: NUMBERED,
  cells: { key: ['row_id', 'name'], bulk: 'value' },
  dependencies: { key: ['row_id', 'waits_for'] },
  events: { ...NUMBERED, bulk: 'detail' },
  // Those of no migration are what running processes share, such as a forge's pace.
  records: { key: ['migration', 'name'], bulk: 'value', only: "migration <> ''" },
  notes: { key: ['row_id', 'name'], bulk: 'value' },
  runs: NUMBERED,
  calls: NUMBERED,
  transcripts: { ...NUMBERED, bulk: 'entry' },
  fixes: { ...NUMBERED, bulk: 'patch' },
  // A sign-in link ends with its server, and another machine could not tell that it had.
  tokens: { key: ['hash'], only: 'server is null' },
  attachments: { key: ['id'], bulk: 'content' },
  // The board that imports keeps its own.
  meta: 'stays',
  attached: 'stays',
  // These are about processes.
  leases: 'stays',
  workers: 'stays',
  declines: 'stays',
  // Workers would start merging from a restored backup, and beside the board that was copied.
  orders: 'stays',
};

export const TRAVELLING: ReadonlyMap<string, Travel> = new Map(
  Object.entries(CARGO).flatMap(([table, travel]) => (travel === 'stays' ? [] : [[table, travel]])),
);

export function cargoIn(db: Database, table: string): SelectQueryBuilder<Record<string, Values>, string, Values> {
  const only = TRAVELLING.get(table)?.only;
  const all = untyped(db).selectFrom(table).selectAll();
  return only ? all.where(sql.raw<boolean>(only)) : all;
}

/** All that travels. A board of an older format lacks some tables. */
export async function* readCargo(snapshot: Database): AsyncGenerator<Batch> {
  const present = await tableNames(snapshot);
  for (const [table, { key, bulk }] of TRAVELLING) {
    if (!present.includes(table)) continue;
    const query = key.reduce((built, column) => built.orderBy(column), cargoIn(snapshot, table));
    for await (const records of batchesOf(snapshot, query, bulk)) yield { table, records };
  }
}

export async function writeCargo(db: Database, batches: AsyncIterable<Batch>, signal?: AbortSignal): Promise<Counts> {
  const counts: Counts = {};
  for await (const { table, records } of batches) {
    // SQLite never waits, so a signal would not be heard.
    await new Promise(setImmediate);
    signal?.throwIfAborted();
    for (const some of traitsOf(db).engine === 'sqlite' ? inTwoLengths(records) : [records])
      await untyped(db).insertInto(table).values(some).execute();
    counts[table] = (counts[table] ?? 0) + records.length;
  }
  return counts;
}

/** SQLite keeps a statement for each length, and each holds on to the last values that it was given. */
function* inTwoLengths(records: Values[]): Generator<Values[]> {
  let start = 0;
  for (; start + GROUP <= records.length; start += GROUP) yield records.slice(start, start + GROUP);
  for (const record of records.slice(start)) yield [record];
}
