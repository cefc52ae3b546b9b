import type { Board } from '../../board/board.ts';
import type { Feed } from '../../board/feed.ts';
import type { Secrets } from '../../integrations/secrets.ts';
import { type Entry, entryOf } from './entry.ts';
import type { Filter, SortKey } from './query.ts';
import { Tally } from './tally.ts';
import { Views } from './views.ts';

const BATCH = 2000;

/**
 * An index of the board in this process's memory, which follows the board's events. It is only a cache: the loop
 * pays nothing to keep it, and no count is stored that could drift from the rows.
 */
export class Catalogue {
  readonly #board: Board;
  readonly #feed: Feed;
  readonly #secrets: Secrets;
  readonly #entries = new Map<number, Entry>();
  readonly #tallies = new Map<string | undefined, Tally>();
  readonly #listeners = new Set<(id: number) => void>();
  #views = new Views([]);
  /** Changed, and not yet read. A reading that fails leaves them here. */
  readonly #unread = new Set<number>();
  #held: number[] = [];
  /** It starts at the time, so that no moment of an earlier process counts as a later one. */
  #moment = Date.now() * 1000;
  #latest: Promise<unknown> = Promise.resolve();

  private constructor(board: Board, feed: Feed, secrets: Secrets) {
    this.#board = board;
    this.#feed = feed;
    this.#secrets = secrets;
  }

  static async open(board: Board, secrets: Secrets): Promise<Catalogue> {
    const catalogue = new Catalogue(board, await board.feed(), secrets);
    const entries = await catalogue.#read(await board.ids());
    for (const entry of entries) catalogue.#keep(entry);
    catalogue.#views = new Views(entries);
    return catalogue;
  }

  /** Catches up with all that was written before the call. */
  refresh(): Promise<void> {
    const turn = this.#latest.then(() => this.#catchUp());
    this.#latest = turn.catch(() => {});
    return turn;
  }

  /** Gives the function that ends the subscription. */
  onChange(listener: (id: number) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Grows whenever rows are read anew. */
  get moment(): number {
    return this.#moment;
  }

  entry(id: number): Entry | undefined {
    return this.#entries.get(id);
  }

  matching(filter: Filter, sort: SortKey = 'id'): readonly Entry[] {
    return this.#views.matching(filter, sort);
  }

  /** Of one migration, or of the whole board. */
  tally(migration?: string): Tally {
    return this.#tallies.get(migration) ?? new Tally();
  }

  async #catchUp(): Promise<void> {
    for (const id of await this.#feed.changed()) this.#unread.add(id);
    // What a row costs grows while a stage holds it, with no event.
    const { rows: held } = await this.#board.activity();
    for (const entry of await this.#read([...new Set([...this.#unread, ...held, ...this.#held])])) {
      const before = this.#entries.get(entry.id);
      if (!this.#unread.delete(entry.id) && entry.microUsd === before?.microUsd) continue;
      entry.since = ++this.#moment;
      this.#keep(entry);
      this.#views.replace(before, entry);
      for (const listener of this.#listeners) listener(entry.id);
    }
    this.#held = held;
  }

  #keep(entry: Entry): void {
    for (const scope of [undefined, entry.migration]) {
      const tally = this.tally(scope);
      tally.replace(this.#entries.get(entry.id), entry);
      this.#tallies.set(scope, tally);
    }
    this.#entries.set(entry.id, entry);
  }

  async #read(ids: readonly number[]): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (let start = 0; start < ids.length; start += BATCH) {
      const batch = ids.slice(start, start + BATCH);
      const [rows, histories] = [await this.#board.rows(batch), await this.#board.histories(batch)];
      for (const stored of rows) {
        const history = histories.get(stored.row.id);
        if (history) entries.push({ ...entryOf(stored, history, this.#secrets), since: this.#moment });
      }
    }
    return entries;
  }
}
