import type { Board } from '../../board/board.ts';
import type { Entry } from '../../integrations/monday/activity.ts';
import type { Errand, MondayClient } from '../../integrations/monday/client.ts';
import { Reader } from '../../integrations/monday/reader.ts';
import type { MondaySettings } from '../../integrations/monday/settings.ts';
import { Writer } from '../../integrations/monday/writer.ts';
import type { Migration } from '../../migration/definition.ts';
import { DroverError } from '../../model/errors.ts';
import { ensureColumns } from './columns.ts';
import { type Edit, editsAmong } from './edits.ts';
import { fieldsOf } from './fields.ts';
import { forgetBefore, OVERLAP_MS } from './link.ts';
import { disown, lackingItems, mayHaveItem } from './new-items.ts';
import { Pair } from './pair.ts';
import { publish, type Write } from './publish.ts';
import { reconcile } from './reconcile.ts';
import type { Scene } from './scene.ts';
import { steer } from './steer.ts';
import { survey } from './survey.ts';

export interface PassNeeds {
  board: Board;
  migration: Pick<Migration, 'name' | 'stages'> & { monday: MondaySettings };
  client: MondayClient;
  mask(text: string): string;
  note(text: string): void;
}

/**
 * Takes people's edits in, and gives the work of writing the rows out. The caller holds the lease throughout.
 * The log says who made an edit and when, and keeps one that Drover wrote over. The items show what the log leaves out.
 */
export async function takeIn(needs: PassNeeds, errand: Errand, whole: boolean): Promise<() => Promise<void>> {
  const { board, migration, client, mask, note } = needs;
  const id = String(migration.monday.board);
  const [reader, writer] = [new Reader(client, id, errand), new Writer(client, id, errand)];
  const bookmark = `drover:monday:${id}:read`;
  const readUpTo = Number((await board.record(migration.name, bookmark)) ?? Date.now());
  const from = readUpTo - OVERLAP_MS;
  const { me, room, entries, readAt, ...overview } = await reader.overview(from);
  const columns = await ensureColumns(fieldsOf(migration), overview.columns, writer);
  const scene: Scene = { reader, writer, columns, me, mask, clock: client };

  const pairs = await Pair.all(board, migration.name, id);
  const logs = byItem(entries.filter(({ column }) => !column || columns.some((each) => each.id === column)));
  const editsOf = ({ link }: Pair): Edit[] => editsAmong(logs.get(link.item ?? '') ?? [], link, scene);
  const edits = new Map(pairs.filter(({ link }) => link.item).map((pair) => [pair, editsOf(pair)]));
  const touched = touchedIn(logs, pairs, readUpTo);
  for (const [{ link }, found] of edits) if (link.item && found.length > 0) touched.add(link.item);
  const { looked, copies } = await survey(pairs, touched, whole || pairs.some(mayHaveItem), scene);
  for (const pair of looked) if (!edits.has(pair)) edits.set(pair, editsOf(pair));

  const people = await reader.people([...edits.values()].flat().map(({ entry }) => entry.user));
  const writes: Write[] = [];
  for (const pair of looked) {
    await steer(pair, edits.get(pair) ?? [], { ...scene, board, people, note, allowed: migration.monday.steer });
    const due = reconcile(pair, scene);
    if (due.length > 0) writes.push({ pair, columns: due });
    forgetBefore(pair.link, from);
  }
  for (const pair of pairs) await pair.save();
  await board.setRecord(migration.name, bookmark, readAt);
  await disown(copies, scene);

  return async () => {
    const lacking = lackingItems(pairs, readAt);
    const fitting = lacking.slice(0, Math.max(room, 0));
    await publish([...writes, ...fitting.map((pair) => ({ pair, columns }))], scene);
    if (fitting.length === lacking.length) return;
    throw new DroverError('monday-full', `Board ${id} is full, so some rows have no item.`, 'Archive finished items.');
  };
}

function byItem(entries: readonly Entry[]): Map<string, Entry[]> {
  const logs = new Map<string, Entry[]>();
  for (const entry of entries) logs.set(entry.item, [...(logs.get(entry.item) ?? []), entry]);
  return logs;
}

/** The items that have news in the log, other than what Drover last wrote. */
function touchedIn(logs: ReadonlyMap<string, Entry[]>, pairs: readonly Pair[], since: number): Set<string> {
  const links = new Map(pairs.map(({ link }) => [link.item, link]));
  const isNews = ({ at, item, column, text }: Entry): boolean =>
    at >= since && (!column || text !== links.get(item)?.shown[column]?.sent);
  return new Set([...logs].flatMap(([item, entries]) => (entries.some(isNews) ? item : [])));
}
