import { DroverError } from '../../model/errors.ts';
import { ENTRY_FIELDS, type Entry, entriesIn, type WireEntry } from './activity.ts';
import type { Errand, MondayClient, Operation } from './client.ts';
import { ITEM_FIELDS, type Item, inBatches, itemFrom, type WireItem } from './items.ts';

export interface Person {
  id: string;
  name: string;
  email: string;
}

interface Overview {
  /** The user whose token it is. */
  me: string;
  columns: string[];
  /** How many more items the board can hold. */
  room: number;
  /** Oldest first. */
  entries: Entry[];
  /** By monday.com's clock. */
  readAt: number;
}

interface WireBoard {
  access_level: string;
  items_count: number | null;
  items_limit: number | null;
  columns: { id: string }[];
  activity_logs: WireEntry[] | null;
}

interface Page {
  cursor: string | null;
  items: WireItem[];
}

const PAGE = 500;
const MAX_IDS = 100;
/** monday.com gives no more than 10,000 entries. */
const MAX_LOG_PAGES = 10_000 / PAGE;
const LOG = `activity_logs(from: $from, limit: ${PAGE}, page: $page) { ${ENTRY_FIELDS} }`;

/** Reads one monday.com board. */
export class Reader {
  readonly #client: MondayClient;
  readonly #board: string;
  readonly #errand: Errand;

  constructor(client: MondayClient, board: string, errand: Errand) {
    this.#client = client;
    this.#board = board;
    this.#errand = errand;
  }

  /** One call, unless much has happened since `from`. */
  async overview(from: number): Promise<Overview> {
    const { me, board } = await this.#logPage(from, 1);
    const readAt = this.#client.now;
    const log = [...(board.activity_logs ?? [])];
    for (let page = 2; log.length === (page - 1) * PAGE && page <= MAX_LOG_PAGES; page++) {
      log.push(...((await this.#logPage(from, page)).board.activity_logs ?? []));
    }
    // The newest come first, so one that arrives meanwhile repeats another on the next page.
    const distinct = [...new Map(log.map((entry) => [entry.id, entry])).values()].reverse();
    return {
      ...{ me, readAt, columns: board.columns.map(({ id }) => id) },
      room: (board.items_limit ?? Infinity) - (board.items_count ?? 0),
      entries: distinct.flatMap(entriesIn).sort((a, b) => a.at - b.at),
    };
  }

  async allItems(columns: readonly string[]): Promise<Item[]> {
    const fields = `{ cursor items { ${ITEM_FIELDS} } }`;
    const { boards } = await this.#ask<{ boards: { items_page: Page }[] }>(
      'FirstItems',
      { board: ['ID!', this.#board], columns: ['[String!]', columns] },
      `boards(ids: [$board]) { items_page(limit: ${PAGE}) ${fields} }`,
    );
    const pages = [this.#found(boards[0]).items_page];
    for (let cursor = pages[0]?.cursor; cursor; cursor = pages.at(-1)?.cursor) {
      const { next_items_page: page } = await this.#ask<{ next_items_page: Page }>(
        'NextItems',
        { cursor: ['String!', cursor], columns: ['[String!]', columns] },
        `next_items_page(cursor: $cursor, limit: ${PAGE}) ${fields}`,
      );
      pages.push(page);
    }
    return pages.flatMap(({ items }) => items.map((item) => itemFrom(item, this.#board)));
  }

  /** Archived and deleted ones too, as long as monday.com keeps them. */
  async items(ids: readonly string[], columns: readonly string[]): Promise<Item[]> {
    const found: Item[] = [];
    for (const batch of inBatches(ids, MAX_IDS)) {
      const { items } = await this.#ask<{ items: (WireItem | null)[] }>(
        'Items',
        { ids: ['[ID!]', batch], columns: ['[String!]', columns] },
        `items(ids: $ids, limit: ${MAX_IDS}) { ${ITEM_FIELDS} }`,
      );
      found.push(...items.flatMap((item) => (item ? itemFrom(item, this.#board) : [])));
    }
    return found;
  }

  /** Automations have negative ids, and are left out like users who are no longer active. */
  async people(ids: readonly string[]): Promise<Person[]> {
    const found: Person[] = [];
    const users = [...new Set(ids)].filter((id) => Number(id) > 0);
    for (const batch of inBatches(users, MAX_IDS)) {
      const fields = `users(ids: $ids, limit: ${MAX_IDS}) { id name email }`;
      found.push(...(await this.#ask<{ users: Person[] }>('People', { ids: ['[ID!]', batch] }, fields)).users);
    }
    return found;
  }

  async #logPage(from: number, page: number): Promise<{ me: string; board: WireBoard }> {
    const { me, boards } = await this.#ask<{ me: { id: string }; boards: WireBoard[] }>(
      'Overview',
      { board: ['ID!', this.#board], from: ['ISO8601DateTime', new Date(from).toISOString()], page: ['Int', page] },
      `me { id } boards(ids: [$board]) { access_level items_count items_limit columns { id } ${LOG} }`,
    );
    return { me: me.id, board: this.#found(boards.find((board) => board?.access_level === 'edit')) };
  }

  #found<Board>(board: Board | undefined): Board {
    if (board) return board;
    throw new DroverError(
      'monday-board',
      `monday.com has no active board ${this.#board} that the token's user may edit.`,
      "Check `monday.board` against the number in the board's address, and the user's access.",
    );
  }

  async #ask<Data>(name: string, variables: Operation['variables'], fields: string): Promise<Data> {
    return (await this.#client.send<Data>({ kind: 'query', name, variables, fields }, this.#errand)).data;
  }
}
