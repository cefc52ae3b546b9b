import { isDeepStrictEqual } from 'node:util';
import { cellOf, versionOf } from '../../board/seen.ts';
import type { Item } from '../../integrations/monday/items.ts';
import { columnFor } from './columns.ts';
import { tagOf } from './fields.ts';
import type { Pair } from './pair.ts';
import { type Scene, textFor } from './scene.ts';

interface Survey {
  /** The pairs whose items were asked for. One with no `item` then has none on monday.com. */
  looked: Pair[];
  /** Further items that carry the tag of a row. */
  copies: Item[];
}

/** Whether the item is known to need a look, whatever the log says. */
function isBehind(pair: Pair, scene: Scene): boolean {
  const { link, stored } = pair;
  if (link.removedAt) return link.removedAt !== versionOf(stored);
  if (link.unansweredAt !== undefined || link.doubtedAt !== undefined) return true;
  return scene.columns.some((column) => {
    const shown = link.shown[column.id];
    const sameValue = !column.cell || isDeepStrictEqual(shown?.value, cellOf(stored.row, column.cell));
    return !sameValue || shown?.sent !== textFor(column, pair, scene);
  });
}

/** Reads the items that were `touched` or are behind, or the `whole` board, and gives each pair its own. */
export async function survey(pairs: Pair[], touched: Set<string>, whole: boolean, scene: Scene): Promise<Survey> {
  const ids = scene.columns.map(({ id }) => id);
  const items = new Map((whole ? await scene.reader.allItems(ids) : []).map((item) => [item.id, item]));
  const looked = pairs.filter((pair) => {
    const { item, removedAt } = pair.link;
    return item && (items.has(item) || touched.has(item) || (whole && !removedAt) || isBehind(pair, scene));
  });
  // Paging can pass over an item that is being moved, so only asking for it shows that it is gone.
  const wanted = new Set([...(whole ? [] : touched), ...looked.flatMap(({ link }) => link.item ?? [])]);
  const unread = [...wanted].filter((id) => !items.has(id));
  for (const item of await scene.reader.items(unread, ids)) items.set(item.id, item);
  for (const pair of looked) pair.item = items.get(pair.link.item ?? '');

  const linked = new Set(pairs.map(({ link }) => link.item));
  const byTag = new Map(pairs.map((pair) => [scene.mask(tagOf(pair.stored.row)), pair]));
  const tag = columnFor(scene.columns, 'row').id;
  const copies: Item[] = [];
  for (const item of [...items.values()].sort((a, b) => Number(a.id) - Number(b.id))) {
    const pair = item.present && !linked.has(item.id) ? byTag.get(item.texts[tag] ?? '') : undefined;
    if (pair?.link.item) copies.push(item);
    else if (pair) {
      [pair.link.item, pair.item] = [item.id, item];
      looked.push(pair);
    }
  }
  return { looked, copies };
}
