import type { Entry } from './entry.ts';
import { type Filter, matcherFor, orderBy, SORT_KEYS, type SortKey } from './query.ts';
import { SortedList } from './sorted-list.ts';

interface View {
  matches(entry: Entry): boolean;
  list: SortedList<Entry>;
}

/** About one for each table that people have open. */
const KEPT_VIEWS = 32;

/** The rows in every order, and the results of the latest filters, all kept up to date. A page is then a slice. */
export class Views {
  readonly #orders: Record<SortKey, SortedList<Entry>>;
  /** The one that was used last comes last. */
  readonly #recent = new Map<string, View>();

  constructor(entries: readonly Entry[]) {
    const orders = SORT_KEYS.map((key) => [key, new SortedList(orderBy(key), entries.toSorted(orderBy(key)))]);
    this.#orders = Object.fromEntries(orders);
  }

  replace(before: Entry | undefined, after: Entry): void {
    const orders = Object.values(this.#orders).map((list): View => ({ list, matches: () => true }));
    for (const { list, matches } of [...orders, ...this.#recent.values()]) {
      if (before && matches(before)) list.delete(before);
      if (matches(after)) list.add(after);
    }
  }

  /** Read it at once: the next change alters it. */
  matching(filter: Filter, sort: SortKey): readonly Entry[] {
    const order = this.#orders[sort];
    if (Object.values(filter).every((part) => part === undefined)) return order.items;
    const key = JSON.stringify([filter, sort]);
    let view = this.#recent.get(key);
    if (!view) {
      const matches = matcherFor(filter);
      view = { matches, list: new SortedList(order.compare, order.items.filter(matches)) };
    }
    this.#recent.delete(key);
    this.#recent.set(key, view);
    const [oldest = key] = this.#recent.keys();
    if (this.#recent.size > KEPT_VIEWS) this.#recent.delete(oldest);
    return view.list.items;
  }
}
