import { STATUSES, type Status } from '../../model/row.ts';
import { type Entry, ownerKey } from './entry.ts';

/** Every part must hold. Within a list, any may. */
export interface Filter {
  migration?: string;
  status?: readonly Status[];
  /** 0 stands for unscored. */
  risk?: readonly number[];
  owner?: readonly string[];
  /** Like `owner`, so that both can hold at once. */
  mine?: readonly string[];
  cause?: string;
  /** Words that must all occur. `#7` is row 7. */
  search?: string;
}

const SORT_VALUES = {
  id: ({ id }) => id,
  migration: ({ migration }) => migration,
  name: ({ name }) => name,
  status: ({ status }) => STATUSES.indexOf(status),
  reason: ({ code }) => code,
  risk: ({ risk }) => risk,
  owners: ({ owners }) => owners[0] ?? '',
  cost: ({ microUsd }) => microUsd,
  changed: ({ changedAt }) => changedAt,
} satisfies Record<string, (entry: Entry) => string | number>;

export type SortKey = keyof typeof SORT_VALUES;
export const SORT_KEYS = Object.keys(SORT_VALUES) as [SortKey, ...SortKey[]];

export function orderBy(key: SortKey): (a: Entry, b: Entry) => number {
  const sortValue = SORT_VALUES[key];
  return (a, b) => {
    const first = sortValue(a);
    const second = sortValue(b);
    return first === second ? a.id - b.id : first < second ? -1 : 1;
  };
}

export function matcherFor({
  migration,
  status,
  risk,
  owner,
  mine,
  cause,
  search = '',
}: Filter): (entry: Entry) => boolean {
  const ownerLists = [owner, mine].flatMap((names) => (names ? new Set(names.map(ownerKey)) : []));
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  const ids = terms.filter((term) => /^#\d+$/.test(term)).map((term) => Number(term.slice(1)));
  const words = terms.filter((term) => !/^#\d+$/.test(term));
  return (entry) =>
    (migration === undefined || entry.migration === migration) &&
    (!status || status.includes(entry.status)) &&
    (!risk || risk.includes(entry.risk)) &&
    (cause === undefined || entry.cause === cause) &&
    (ids.length === 0 || ids.includes(entry.id)) &&
    ownerLists.every((names) => entry.owners.some((name) => names.has(name))) &&
    words.every((word) => entry.text.includes(word));
}
