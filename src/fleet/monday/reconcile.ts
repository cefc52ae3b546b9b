import { isDeepStrictEqual } from 'node:util';
import { cellOf, versionOf } from '../../board/seen.ts';
import { clipLine } from '../../integrations/clip.ts';
import type { Item } from '../../integrations/monday/items.ts';
import type { Status } from '../../model/row.ts';
import type { Column } from './columns.ts';
import { steers } from './edits.ts';
import { isAsSent, newLink, remark, type Shown, TICK_MS } from './link.ts';
import type { Pair } from './pair.ts';
import { type Scene, textFor } from './scene.ts';

const FINISHED: readonly Status[] = ['merged', 'reverted', 'done', 'skipped', 'closed'];
/** How long an edit stays on the item while the log has yet to say whose it is. */
const LOG_LAG_MS = 2 * 60_000;

/** Holds an item against its row, once the log's edits are dealt with. Gives the columns that must be written. */
export function reconcile(pair: Pair, scene: Scene): Column[] {
  const { link, item } = pair;
  if (!item?.present) {
    noteRemoval(pair, scene.clock.now);
    return [];
  }
  link.removedAt = undefined;
  const awaited = accountForStrays(pair, item, scene);
  const due = scene.columns.filter((column) => {
    if (awaited.includes(column)) return false;
    const [shown, actual, wanted] = [link.shown[column.id], item.texts[column.id], textFor(column, pair, scene)];
    if (actual !== wanted && !(shown?.sent === wanted && isAsSent(shown, actual))) return true;
    const next = shownAfter(column, pair, wanted);
    const unchanged = column.cell ? next.since : shown?.sent === wanted ? shown.since : undefined;
    const kept = actual === wanted ? undefined : actual;
    link.shown[column.id] = { ...next, kept, since: unchanged ?? scene.clock.now + TICK_MS };
    return false;
  });
  if (due.length === 0) link.unansweredAt = undefined;
  return due;
}

/** What is known of a column once it is to show `sent`. Only a cell whose value stays is seen since as long as before. */
export function shownAfter({ id, cell }: Column, { stored, link }: Pair, sent: string): Shown {
  if (!cell) return { sent };
  const [before, value] = [link.shown[id], cellOf(stored.row, cell)];
  return { sent, value, since: isDeepStrictEqual(before?.value, value) ? before?.since : undefined };
}

/** People tidy finished work away. Any other row needs its item. */
function noteRemoval(pair: Pair, now: number): void {
  const { link, stored } = pair;
  const { remarks } = link;
  if (FINISHED.includes(stored.row.status)) {
    link.removedAt = versionOf(stored);
    return;
  }
  pair.link = { ...newLink(), remarks };
  pair.item = undefined;
  remark(pair.link, now, 'The earlier item was removed, which does not stop a row. To stop it, choose skip or reject.');
}

/** Says which edits are put back although the log does not show them. Gives the columns that still wait for it. */
function accountForStrays(pair: Pair, item: Item, scene: Scene): Column[] {
  const { link } = pair;
  const { now } = scene.clock;
  const patient = now - (link.doubtedAt ?? now) < LOG_LAG_MS;
  const awaited = scene.columns.filter((column) => {
    const [shown, actual = ''] = [link.shown[column.id], item.texts[column.id]];
    if (!shown || isAsSent(shown, actual) || [shown.former, textFor(column, pair, scene)].includes(actual))
      return false;
    const isOrder = steers(column, actual);
    if (isOrder && patient) return true;
    const own = column.type === 'status' ? 'Choose approve, retry, reject or skip.' : "That column is Drover's own.";
    const why = isOrder ? "monday.com's activity log does not say who did it. Please repeat it." : own;
    remark(link, now, `${column.title} was set to "${clipLine(scene.mask(actual), 60)}". Not applied. ${why}`);
    shown.former = actual;
    return false;
  });
  link.doubtedAt = awaited.length > 0 ? (link.doubtedAt ?? now) : undefined;
  return awaited;
}
