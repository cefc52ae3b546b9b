import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { MOVING } from '../model/row.ts';
import type { Standing, WorkerSummary } from '../model/worker.ts';
import { isDead, thisProcess } from './holder.ts';
import { expiry } from './leases.ts';
import { termsOfRow } from './post.ts';
import type { Scope } from './queue.ts';
import { type Database, now } from './tables.ts';
import { boardTime } from './traits.ts';

export interface Order {
  migration: string;
  /** JSON, which also tells one order from another. */
  terms: string;
}

export interface Worker extends WorkerSummary {
  id: string;
  /** By the terms of each order that it has looked at. */
  posts: Record<string, Standing>;
}

/** What a worker lacked may have been installed by then. */
const DECLINE_MS = 10 * 60_000;
const BATCH = 1000;
const WITHDRAWN = '';
/** A record of no migration, which changes with every order. */
const STAMP = { migration: '', name: 'drover:orders' };

/** The workers, and what runs have asked of them. */
export class Roster {
  readonly #db: Database;
  #known?: { stamp: string; orders: Order[] };

  constructor(db: Database) {
    this.#db = db;
  }

  /** The scope's rows move on these terms until another run names them. Those made from another definition stop. */
  async order(
    { migration, origins = [''] }: Scope,
    terms: string,
    isOutdated: (terms: string) => boolean,
  ): Promise<void> {
    await this.#db.transaction().execute(async (transaction) => {
      await transaction.updateTable('migrations').set({ hash: sql`hash` }).where('name', '=', migration).execute();
      const earlier = transaction.deleteFrom('orders').where('migration', '=', migration);
      if (origins.includes('')) await earlier.execute();
      for (const other of await new Roster(transaction).orders()) {
        if (isOutdated(other.terms)) await earlier.where('terms', '=', other.terms).execute();
      }
      const all = [...new Set(origins)].map((origin) => ({ migration, origin, terms }));
      for (let start = 0; start < all.length; start += BATCH) {
        await transaction
          .insertInto('orders')
          .values(all.slice(start, start + BATCH))
          .onConflict((conflict) => conflict.columns(['migration', 'origin']).doUpdateSet({ terms }))
          .execute();
      }
      const own = transaction.selectFrom('rows').select('id').where('migration', '=', migration);
      await transaction.deleteFrom('declines').where('row_id', 'in', own).execute();
      const value = JSON.stringify(randomUUID());
      await transaction
        .insertInto('records')
        .values({ ...STAMP, value })
        .onConflict((conflict) => conflict.columns(['migration', 'name']).doUpdateSet({ value }))
        .execute();
    });
  }

  /** No worker takes the scope's rows until the next order, unless that changes nothing. */
  async withdraw(scope: Scope, next: string): Promise<void> {
    const others = (await this.orders()).filter(
      ({ migration, terms }) => migration === scope.migration && terms !== next,
    );
    if (others.length > 0) await this.order(scope, WITHDRAWN, () => false);
  }

  /** The table has a line for each target, and workers ask every second, so it is read only after a change. */
  async orders(): Promise<Order[]> {
    const record = this.#db
      .selectFrom('records')
      .select('value')
      .where((where) => where.and(STAMP));
    const stamp = (await record.executeTakeFirst())?.value;
    if (this.#known && this.#known.stamp === stamp) return this.#known.orders;
    const standing = this.#db.selectFrom('orders').where('terms', '!=', WITHDRAWN);
    const orders = await standing.select(['migration', 'terms']).distinct().execute();
    this.#known = stamp === undefined ? undefined : { stamp, orders };
    return orders;
  }

  async hasOrder(terms: string): Promise<boolean> {
    return (await this.orders()).some((order) => order.terms === terms);
  }

  /** The rows that are on their way, and that no order names. No worker moves them. */
  async unordered(migration: string): Promise<number[]> {
    const rows = await this.#db
      .selectFrom('rows')
      .select('id')
      .where('migration', '=', migration)
      .where('status', 'in', MOVING)
      .where(sql`coalesce(${termsOfRow()}, ${WITHDRAWN})`, '=', WITHDRAWN)
      .orderBy('id')
      .execute();
    return rows.map(({ id }) => id);
  }

  /** This process counts as a worker for the length of a lease. */
  async report({ posts, ...about }: Pick<Worker, 'name' | 'version' | 'slots' | 'state' | 'posts'>): Promise<void> {
    const present = { ...about, posts: JSON.stringify(posts), expires_at: expiry(this.#db) };
    await this.#db
      .insertInto('workers')
      .values({ ...present, id: thisProcess(), started_at: now() })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(present))
      .execute();
    for (const table of ['workers', 'declines'] as const)
      await this.#db.deleteFrom(table).where('expires_at', '<', boardTime(this.#db)).execute();
  }

  async leave(): Promise<void> {
    await this.#db.deleteFrom('workers').where('id', '=', thisProcess()).execute();
    await this.#db.deleteFrom('declines').where('worker', '=', thisProcess()).execute();
  }

  /** Those that live, the oldest first. */
  async workers(): Promise<Worker[]> {
    const recent = this.#db.selectFrom('workers').selectAll().where('expires_at', '>', boardTime(this.#db));
    const living = (await recent.orderBy('started_at').orderBy('id').execute()).filter(({ id }) => !isDead(id));
    if (living.length === 0) return [];
    const leases = await this.#db
      .selectFrom('leases')
      .select(['name', 'holder'])
      .where('name', 'like', 'row:%')
      .execute();
    return living.map(({ id, name, version, state, slots, started_at: startedAt, posts: stored }) => {
      const posts: Worker['posts'] = JSON.parse(stored);
      const rows = leases.flatMap((lease) => (lease.holder === id ? Number(lease.name.slice('row:'.length)) : []));
      const migrations = [...new Map(Object.values(posts).map((post) => [JSON.stringify(post), post])).values()];
      return { id, name, version, state, slots, startedAt, posts, migrations, rows: rows.sort((a, b) => a - b) };
    });
  }

  async decline(row: number, why: string): Promise<void> {
    const rest = { why, expires_at: boardTime(this.#db, DECLINE_MS) };
    await this.#db
      .insertInto('declines')
      .values({ row_id: row, worker: thisProcess(), ...rest })
      .onConflict((conflict) => conflict.columns(['row_id', 'worker']).doUpdateSet(rest))
      .execute();
  }

  /** The rows that every one of these workers has declined, each with one reason. */
  async declinedBy(workers: readonly Worker[], migration: string): Promise<Map<number, string>> {
    if (workers.length === 0) return new Map();
    const own = this.#db
      .selectFrom('rows')
      .select('id')
      .where('migration', '=', migration)
      .where('wake_at', 'is not', null);
    const declines = await this.#db
      .selectFrom('declines')
      .select(['row_id', sql<string>`min(why)`.as('why')])
      .where('row_id', 'in', own)
      .where(
        'worker',
        'in',
        workers.map(({ id }) => id),
      )
      .groupBy('row_id')
      .having(sql`count(*)`, '=', workers.length)
      .orderBy('row_id')
      .execute();
    return new Map(declines.map(({ row_id, why }) => [row_id, why]));
  }
}

export const summaryOf = ({ id, posts, ...summary }: Worker): WorkerSummary => summary;
