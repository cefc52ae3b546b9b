import { FINISHED, type Status } from '../../model/row.ts';
import type { Entry } from './entry.ts';
import { SortedList } from './sorted-list.ts';

const ascending = (a: number, b: number): number => a - b;

/** Running totals of some rows, so that an overview never has to visit them. */
export class Tally {
  readonly statuses = new Map<Status, number>();
  readonly risks = new Map<number, number>();
  readonly owners = new Map<string, number>();
  readonly cells = new Map<string, number>();
  /** Of stuck rows. */
  readonly codes = new Map<string, number>();
  readonly causes = new Map<string, Set<number>>();
  readonly addedAt = new SortedList(ascending);
  readonly finishedAt = new SortedList(ascending);
  unaided = 0;
  microUsd = 0;

  replace(before: Entry | undefined, after: Entry): void {
    if (before) this.#count(before, -1);
    else this.addedAt.add(after.addedAt);
    this.#count(after, 1);
  }

  #count(entry: Entry, by: 1 | -1): void {
    const { id, status, cause } = entry;
    const change = by > 0 ? 'add' : 'delete';
    bump(this.statuses, [status], by);
    bump(this.risks, [entry.risk], by);
    bump(this.owners, entry.owners, by);
    bump(this.cells, entry.cells, by);
    this.unaided += entry.unaided ? by : 0;
    this.microUsd += entry.microUsd * by;
    if (FINISHED.includes(status)) this.finishedAt[change](entry.movedAt);
    if (status !== 'stuck') return;
    bump(this.codes, [entry.code], by);
    const alike = this.causes.get(cause) ?? new Set();
    alike[change](id);
    if (alike.size > 0) this.causes.set(cause, alike);
    else this.causes.delete(cause);
  }
}

function bump<Key>(counts: Map<Key, number>, keys: readonly Key[], by: number): void {
  for (const key of keys) {
    const count = (counts.get(key) ?? 0) + by;
    if (count > 0) counts.set(key, count);
    else counts.delete(key);
  }
}
