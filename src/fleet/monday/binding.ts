import type { Seen } from '../../board/seen.ts';
import { valueFrom } from '../../board/steering.ts';
import { DroverError } from '../../model/errors.ts';
import { type Row, saysNo } from '../../model/row.ts';
import { type Column, columnFor } from './columns.ts';
import type { Edit } from './edits.ts';
import { isAsSent } from './link.ts';
import type { Pair } from './pair.ts';

/** A click this soon after an item changed was meant for what it showed before. */
const READING_MS = 5000;

function stale(message: string): never {
  throw new DroverError('stale', message, 'Look at it again, and repeat the edit if it still holds.');
}

/** A "no" holds for whatever the row has become. The item of a moving row is nearly always behind it. */
export function holdsBack({ entry: { text = '' }, column }: Edit, { risk }: Row): boolean {
  if (column.type === 'status') return text === 'reject' || text === 'skip';
  if (column.cell === 'risk') return risk !== undefined && Number(text) > risk;
  return Boolean(column.judges) && text.trim() !== '' && saysNo(valueFrom(text));
}

/** What the item showed when the edit was made, for the board to hold against the row. When in doubt, it is stale. */
export function seenBy({ entry, column }: Edit, { link, item }: Pair, columns: readonly Column[]): Seen {
  const stoodFor = ({ id }: Column, ms: number): boolean => entry.at >= (link.shown[id]?.since ?? Infinity) + ms;
  const seen: Seen = {};
  if (column.cell) {
    if (!stoodFor(column, 0)) stale(`The ${column.cell} of the row has changed meanwhile.`);
    seen.cells = { [column.cell]: link.shown[column.id]?.value ?? null };
  }
  if (!column.judges) return seen;
  const judged = columns.filter((each) => each.judged);
  if (!judged.every((each) => stoodFor(each, READING_MS))) stale('The item changed just before the edit, or after it.');
  // A write that timed out may land after a later one, and a person may have reworded the question.
  if (!judged.every(({ id }) => isAsSent(link.shown[id], item?.texts[id]))) {
    stale('The item did not show the row as Drover wrote it.');
  }
  return { ...seen, version: item?.texts[columnFor(columns, 'version').id] ?? '' };
}
