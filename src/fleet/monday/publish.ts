import { CATCHES_UP, describe, type Fault, leftUndone, TurnedAway } from '../../integrations/monday/faults.ts';
import { type Item, wireValue } from '../../integrations/monday/items.ts';
import type { ItemWrite } from '../../integrations/monday/writer.ts';
import { DroverError } from '../../model/errors.ts';
import type { Column } from './columns.ts';
import { type Echo, type Link, OVERLAP_MS, TICK_MS } from './link.ts';
import type { Pair } from './pair.ts';
import { shownAfter } from './reconcile.ts';
import { type Scene, textFor } from './scene.ts';

export interface Write {
  pair: Pair;
  columns: readonly Column[];
}

interface Sending extends Write {
  wire: ItemWrite;
  before: Link;
  echoes: Echo[];
}

/** monday.com runs them one after another, and their complexity adds up. */
export const BATCH = 20;
/** How long after its reply the log may date a write. */
const LOGGED_WITHIN_MS = 5000;

export async function publish(writes: readonly Write[], scene: Scene): Promise<void> {
  const queue = [...writes];
  const refusals: Fault[] = [];
  while (queue.length > 0) {
    const batch = queue.splice(0, BATCH);
    const failures = await send(batch, scene);
    const limited = failures.filter(({ fault }) => fault.waitSeconds);
    queue.unshift(...limited.map(({ write }) => write));
    refusals.push(...failures.flatMap(({ fault }) => (fault.waitSeconds ? [] : fault)));
    // The next batches would fare no better, and each costs a call.
    if (failures.length - limited.length === BATCH) break;
  }
  const [fault] = refusals;
  if (fault) throw new DroverError('monday-refused', `Some items were not written (${describe(fault)}).`, CATCHES_UP);
}

/** Each write is noted before it goes out, so that neither a crash nor a lost reply leaves Drover wrong about an item. */
async function send(batch: readonly Write[], scene: Scene): Promise<{ write: Write; fault: Fault }[]> {
  const sendings = batch.map((write) => announce(write, scene));
  for (const { pair } of sendings) await pair.save();
  try {
    const [wires, ids] = [sendings.map(({ wire }) => wire), scene.columns.map(({ id }) => id)];
    const results = await scene.writer.writeItems(wires, ids);
    return sendings.flatMap((write, n) => {
      const result = results[n];
      if (result && 'made' in result) confirm(write, result.made, scene.clock.now);
      if (!result || 'made' in result) return [];
      if (leftUndone(result.fault)) write.pair.link = write.before;
      return { write, fault: result.fault };
    });
  } catch (error) {
    if (error instanceof TurnedAway) for (const { pair, before } of sendings) pair.link = before;
    throw error;
  } finally {
    for (const { pair } of sendings) await pair.save();
  }
}

function announce(write: Write, scene: Scene): Sending {
  const { pair, columns } = write;
  const { link, item } = pair;
  const before = structuredClone(link);
  const values: Record<string, unknown> = {};
  const echoes: Echo[] = [];
  for (const column of columns) {
    const sent = textFor(column, pair, scene);
    const next = shownAfter(column, pair, sent);
    // A new item has never shown anything else.
    link.shown[column.id] = item ? { ...next, former: item.texts[column.id] } : { ...next, since: 0 };
    if (!item && !sent) continue;
    values[column.id] = wireValue(column.type, sent);
    const until = scene.clock.now + OVERLAP_MS;
    if (column.cell) echoes.push({ column: column.id, user: scene.me, texts: [sent], until });
  }
  link.echoes.push(...echoes);
  link.unansweredAt = scene.clock.now;
  return { ...write, before, echoes, wire: { item: link.item, values } };
}

function confirm({ pair: { link }, columns, echoes }: Sending, made: Item, now: number): void {
  link.item = made.id;
  link.unansweredAt = undefined;
  for (const { id, type } of columns) {
    const { sent = '', value, since = now + TICK_MS } = link.shown[id] ?? {};
    // monday.com may tidy a text, and writing it again would never end.
    const kept = type === 'status' || made.texts[id] === sent ? undefined : made.texts[id];
    link.shown[id] = { sent, kept, value, since };
  }
  for (const echo of echoes) {
    echo.until = now + LOGGED_WITHIN_MS;
    echo.texts.push(made.texts[echo.column] ?? '');
  }
}
