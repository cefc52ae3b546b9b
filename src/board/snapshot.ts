import { type Kysely, type SelectQueryBuilder, sql } from 'kysely';
import type { Database } from './tables.ts';
import { traitsOf } from './traits.ts';

export type Values = Record<string, unknown>;
type AnyTables = Record<string, Values>;

export const BATCH = { records: 500, bytes: 4 * 1024 * 1024 };

/** For work on every table alike, in any format. */
export const untyped = (db: Database): Kysely<AnyTables> => db as unknown as Kysely<AnyTables>;

/** `read` sees the board as it is at one moment, and holds up no writer. It starts again if PostgreSQL goes away. */
export function inSnapshot<Result>(db: Database, read: (snapshot: Database) => Promise<Result>): Promise<Result> {
  if (traitsOf(db).engine === 'postgres') {
    return db.transaction().execute(async (transaction) => {
      await sql`set transaction isolation level repeatable read, read only`.execute(transaction);
      // It locks no row, and whoever takes what it reads may be slow.
      await sql`set local idle_in_transaction_session_timeout = '1h'`.execute(transaction);
      return read(transaction);
    });
  }
  // The driver's own transactions take the write lock.
  return db.connection().execute(async (connection) => {
    await sql`begin deferred`.execute(connection);
    return read(connection).finally(() => sql`rollback`.execute(connection));
  });
}

export async function tableNames(db: Database): Promise<string[]> {
  const query =
    traitsOf(db).engine === 'sqlite'
      ? sql<{ name: string }>`select name from sqlite_master where type = 'table'`
      : sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema()`;
  return (await query.execute(db)).rows.map(({ name }) => name);
}

/**
 * A query's records, a few at a time. `bulk` names the column that can be large, and a query with one must be in a
 * total order. Read one query at a time, in a snapshot.
 */
export async function* batchesOf<Tables, Name extends keyof Tables, Found extends Values>(
  snapshot: Database,
  query: SelectQueryBuilder<Tables, Name, Found>,
  bulk?: string,
): AsyncGenerator<Found[]> {
  if (traitsOf(snapshot).engine === 'sqlite') {
    yield* inBatches(query.stream(), (record) => (bulk ? (record[bulk] as { length: number }).length : 0));
    return;
  }
  const fetch = async <Item>(cursor: string, count: number): Promise<Item[]> =>
    (await sql<Item>`fetch ${sql.lit(count)} from ${sql.id(cursor)}`.execute(snapshot)).rows;
  // A second cursor runs ahead with the sizes, so that a batch is bounded before it is fetched.
  const size = bulk ? sql`octet_length(${sql.ref(bulk)})` : sql`0`;
  await sql`declare sizes no scroll cursor for ${query.clearSelect().select(size.as('size'))}`.execute(snapshot);
  await sql`declare found no scroll cursor for ${query}`.execute(snapshot);
  for (;;) {
    const sizes = await fetch<{ size: number }>('sizes', BATCH.records);
    if (sizes.length === 0) break;
    for await (const { length } of inBatches(sizes, ({ size: bytes }) => bytes))
      yield await fetch<Found>('found', length);
  }
  await sql`close all`.execute(snapshot);
}

export async function* inBatches<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  sizeOf: (item: Item) => number = () => 0,
): AsyncGenerator<Item[]> {
  let [batch, bytes]: [Item[], number] = [[], 0];
  for await (const item of items) {
    batch.push(item);
    bytes += sizeOf(item);
    if (batch.length < BATCH.records && bytes < BATCH.bytes) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
