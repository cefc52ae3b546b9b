import type { Board } from '../../board/board.ts';
import type { Feed } from '../../board/feed.ts';
import type { Row } from '../../model/row.ts';

interface Count {
  feed: Feed;
  byId: Map<number, Row>;
  rows: readonly Row[];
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

  /** In the order of their ids, and with every change that was committed before the call. */
  async rows(): Promise<readonly Row[]> {
    const next = this.#last.then((count) => (count ? this.#update(count) : this.#read()));
    this.#last = next.catch(() => undefined);
    return (await next).rows;
  }

  async #read(): Promise<Count> {
    const feed = await this.#board.feed();
    const rows = (await this.#board.list({ migration: this.#migration })).map(({ row }) => row);
    return { feed, rows, byId: new Map(rows.map((row) => [row.id, row])) };
  }

  async #update(count: Count): Promise<Count> {
    const { feed, byId } = count;
    const ids = await feed.changed();
    if (ids.length === 0) return count;
    for (const { row } of await this.#board.list({ migration: this.#migration, ids })) byId.set(row.id, row);
    return { feed, byId, rows: [...byId.values()].sort((a, b) => a.id - b.id) };
  }
}
