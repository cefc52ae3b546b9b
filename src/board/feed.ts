import type { Database } from './tables.ts';

/** On PostgreSQL an event's number is taken before its transaction commits, so a lower one can appear later. */
const LATE_MS = 60_000;
const MAX_GAPS = 1000;

/** Says which rows have changed, whichever process changed them, at a cost that does not grow with the board. */
export class Feed {
  readonly #db: Database;
  #latest: number;
  /** Numbers that were passed over, and when. */
  readonly #gaps = new Map<number, number>();

  private constructor(db: Database, latest: number) {
    this.#db = db;
    this.#latest = latest;
  }

  /** Open it before reading the rows, so that nothing falls in between. */
  static async open(db: Database): Promise<Feed> {
    const last = await db.selectFrom('events').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
    const feed = new Feed(db, Math.max((last?.id ?? 0) - MAX_GAPS, 0));
    await feed.changed();
    return feed;
  }

  /** The ids of the rows that have had an event since the last call. */
  async changed(): Promise<number[]> {
    const askedAt = Date.now();
    const [lowestGap = Infinity] = this.#gaps.keys();
    const events = await this.#db
      .selectFrom('events')
      .select(['id', 'row_id'])
      .where('id', '>=', Math.min(lowestGap, this.#latest + 1))
      .orderBy('id')
      .execute();
    const rows = new Set<number>();
    for (const { id, row_id } of events) {
      if (id <= this.#latest && !this.#gaps.delete(id)) continue;
      for (let gap = Math.max(this.#latest + 1, id - MAX_GAPS); gap < id; gap++) this.#gaps.set(gap, Date.now());
      this.#latest = Math.max(this.#latest, id);
      rows.add(row_id);
    }
    // Only after a last look, as a gap may have been filled long ago while nobody asked.
    for (const [id, since] of this.#gaps) if (askedAt - since > LATE_MS) this.#gaps.delete(id);
    return [...rows];
  }
}
