import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { MOVING } from '../model/row.ts';
import { termsOfRow } from './post.ts';
import type { Scope } from './scope.ts';
import type { Database } from './tables.ts';

export interface Order {
  migration: string;
  /** JSON, which also tells one order from another. */
  terms: string;
}

const BATCH = 1000;
const WITHDRAWN = '';
/** A record of no migration, which changes with every order. */
const STAMP = { migration: '', name: 'drover:orders' };

/** What runs have asked of workers. */
export class Orders {
  readonly #db: Database;
  #known?: { stamp: string; orders: Order[] };

  constructor(db: Database) {
    this.#db = db;
  }

  /** The scope's rows move on these terms until another run names them. Those made from another definition stop. */
  async give(
    { migration, origins = [''] }: Scope,
    terms: string,
    isOutdated: (terms: string) => boolean,
  ): Promise<void> {
    await this.#db.transaction().execute(async (transaction) => {
      await transaction.updateTable('migrations').set({ hash: sql`hash` }).where('name', '=', migration).execute();
      const earlier = transaction.deleteFrom('orders').where('migration', '=', migration);
      if (origins.includes('')) await earlier.execute();
      for (const other of await new Orders(transaction).standing()) {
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
    const others = (await this.standing()).filter(
      ({ migration, terms }) => migration === scope.migration && terms !== next,
    );
    if (others.length > 0) await this.give(scope, WITHDRAWN, () => false);
  }

  /** The table has a line for each target, and workers ask every second, so it is read only after a change. */
  async standing(): Promise<Order[]> {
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

  async stands(terms: string): Promise<boolean> {
    return (await this.standing()).some((order) => order.terms === terms);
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
}
