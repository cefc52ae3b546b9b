import { COMMANDS, type Command } from '../../board/steering.ts';
import type { Entry } from '../../integrations/monday/activity.ts';
import type { Item } from '../../integrations/monday/items.ts';
import type { Column } from './columns.ts';
import { isAsSent, type Link } from './link.ts';
import type { Scene } from './scene.ts';

export interface Edit {
  entry: Entry;
  column: Column;
}

/** An edit of many items may be logged twice within this time: for all of them, and for each. */
const TWIN_MS = 60_000;

export const commandIn = (text: string | undefined): Command | undefined =>
  COMMANDS.find((command) => command === text);

/** Whether the column takes this text as an order. */
export const steers = (column: Column, text: string | undefined): boolean =>
  column.cell !== undefined || (column.type === 'status' && (text === undefined || commandIn(text) !== undefined));

/** The entries of one item that somebody made by hand, and that are not dealt with yet. Strikes off echoes. */
export function editsAmong(entries: readonly Entry[], link: Link, { columns, me }: Scene): Edit[] {
  return entries.flatMap((entry) => {
    const column = columns.find(({ id }) => id === entry.column);
    if (!column || [...link.handled, ...link.echoed].some(({ id }) => id === entry.id)) return [];
    // Where nothing is an order, the token's owner's edit need not be told from Drover's: the item itself shows it.
    if (!steers(column, entry.text)) {
      return entry.user === me || isAsSent(link.shown[column.id], entry.text) ? [] : { entry, column };
    }
    const { user, at, text } = entry;
    const echo = link.echoes.find(
      (each) =>
        each.column === column.id && each.user === user && at <= each.until && each.texts.some((t) => t === text),
    );
    if (!echo) return { entry, column };
    link.echoes = link.echoes.filter((each) => each !== echo);
    link.echoed.push({ id: entry.id, at });
    return [];
  });
}

/** The last word on each column, with the status last: a command would make a risk that came with it stale. */
export function lastWords(edits: readonly Edit[], link: Link, item: Item | undefined): Edit[] {
  const known = [...link.handled, ...edits.map(({ entry }) => entry).filter(({ bulk }) => !bulk)];
  const last = new Map<string, Edit>();
  for (const { entry, column } of edits) {
    const shows = entry.index !== undefined && entry.index === item?.indexes[column.id];
    const read = shows ? { ...entry, text: item?.texts[column.id] } : entry;
    const overtaken = link.handled.some((other) => other.column === column.id && other.at > entry.at);
    const repeated = (entry.bulk ? known : link.handled).some((other) => repeats(read, other));
    if (!overtaken && !repeated) last.set(column.id, { entry: read, column });
  }
  const isStatus = ({ column }: Edit): number => Number(column.type === 'status');
  return [...last.values()].sort((a, b) => isStatus(a) - isStatus(b));
}

/** Whoever changes their own edit knows that it is gone. */
export function coveredByOthers(edits: readonly Edit[], link: Link): Edit[] {
  const all = [...link.handled, ...edits.map(({ entry }) => entry)];
  return edits.filter(({ entry: { column, user, at } }) => {
    const later = all.filter((other) => other.column === column && other.at > at);
    return later.length > 0 && later.every((other) => other.user !== user);
  });
}

function repeats(entry: Entry, other: Entry): boolean {
  const alike = entry.column === other.column && entry.user === other.user && entry.bulk !== other.bulk;
  return alike && Math.abs(entry.at - other.at) < TWIN_MS && (entry.text ?? other.text) === other.text;
}
