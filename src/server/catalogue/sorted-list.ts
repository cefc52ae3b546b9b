/** Items in order. Items that compare as equal must be interchangeable. */
export class SortedList<Item> {
  readonly compare: (a: Item, b: Item) => number;
  readonly #items: Item[];

  /** `sorted` must be in order already. */
  constructor(compare: (a: Item, b: Item) => number, sorted: Item[] = []) {
    this.compare = compare;
    this.#items = sorted;
  }

  get items(): readonly Item[] {
    return this.#items;
  }

  add(item: Item): void {
    this.#items.splice(this.countUpTo(item), 0, item);
  }

  /** The item must be in the list. */
  delete(item: Item): void {
    this.#items.splice(this.countUpTo(item) - 1, 1);
  }

  /** How many items come before this one, or equal it. */
  countUpTo(item: Item): number {
    let [low, high] = [0, this.#items.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.compare(this.#items[middle] as Item, item) <= 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
