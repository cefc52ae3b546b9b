import { sql } from 'kysely';
import type { Standing, WorkerSummary } from '../model/worker.ts';
import { isDead, thisProcess } from './holder.ts';
import { expiry } from './leases.ts';
import { type Database, now } from './tables.ts';
import { boardTime } from './traits.ts';

export interface Worker extends WorkerSummary {
  id: string;
  /** By the terms of each order that it has looked at. */
  posts: Record<string, Standing>;
}

/** What a worker lacked may have been installed by then. */
const DECLINE_MS = 10 * 60_000;

/** The workers, and the rows that they have declined. */
export class Roster {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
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
