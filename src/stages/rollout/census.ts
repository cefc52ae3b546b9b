import type { Board } from '../../board/board.ts';
import type { Feed } from '../../board/feed.ts';
import type { Row } from '../../model/row.ts';
import { Tally } from './tally.ts';

interface Count {
  feed: Feed;
  byId: Map<number, Row>;
  tally: Tally;
  /** Sorted only when somebody asks. */
  rows?: readonly Row[];
}

/** All rows of a migration, with their small cells. Each row may ask, so only those that have changed are read again. */
export class Census {
  readonly #board: Pick<Board, 'list' | 'feed'>;
  readonly #migration: string;
  /** Nothing after a failure, which may have lost what the feed had told. */
  #last: Promise<Count | undefined> = Promise.resolve(undefined);

  constructor(board: Pick<Board, 'list' | 'feed'>, migration: string) {
    this.#board = board;
    this.#migration = migration;
  }

  /** In the order of their ids. */
  async rows(): Promise<readonly Row[]> {
    const count = await this.#current();
    count.rows ??= [...count.byId.values()].sort((a, b) => a.id - b.id);
    return count.rows;
  }

  /** It goes on changing, so ask it everything before the next `await`. */
  async tally(): Promise<Tally> {
    return (await this.#current()).tally;
  }

  /** With every change that was committed before the call. */
  #current(): Promise<Count> {
    const next = this.#last.then((count) => (count ? this.#update(count) : this.#read()));
    this.#last = next.catch(() => undefined);
    return next;
  }

  async #read(): Promise<Count> {
    const feed = await this.#board.feed();
    const rows = (await this.#board.list({ migration: this.#migration })).map(({ row }) => row);
    return { feed, rows, tally: new Tally(rows), byId: new Map(rows.map((row) => [row.id, row])) };
  }

  async #update(count: Count): Promise<Count> {
    const { feed, byId, tally } = count;
    const ids = await feed.changed();
    if (ids.length === 0) return count;
    for (const { row } of await this.#board.list({ migration: this.#migration, ids })) {
      byId.set(row.id, row);
      tally.update(row);
    }
    return { feed, byId, tally };
  }
}
