import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors.ts';
import type { Row } from '../model/row.ts';

/** Before any row moves, about once a second while they do, and when they have come to rest. */
export type Moment = 'first' | 'meanwhile' | 'last';

/** Work beside the loop that belongs to no row, such as keeping another tool in step with the board. */
export interface Companion {
  name: string;
  /** It paces itself: most turns find that nothing is due. A first turn that throws ends the run before it starts. */
  turn(moment: Moment, signal: AbortSignal): Promise<void>;
  /** Takes in any "no" that people may have said to this row's merge. It throws when it cannot tell. */
  hear(row: Row, signal: AbortSignal): Promise<void>;
}

interface Company {
  companions: readonly Companion[];
  signal: AbortSignal;
  warn(text: string): void;
  /** Where several processes have the same companions, whether this one takes the turns between the first and the last. */
  leads?(): boolean;
}

const TURN_MS = 1000;

/** Why nobody can tell whether people have objected to the row, if that is so. */
export async function whyUnheard(row: Row, { companions, signal }: Omit<Company, 'warn'>): Promise<string | undefined> {
  for (const companion of companions) {
    const failure = await companion.hear(row, signal).then(() => undefined, messageOf);
    if (failure !== undefined)
      return `It merges once ${companion.name} can be read, where people may stop it. ${failure}`;
  }
  return undefined;
}

/** A companion that fails later on costs a warning, and never a row. */
export async function accompanied(
  work: () => Promise<void>,
  { companions, signal, warn, leads = () => true }: Company,
): Promise<void> {
  for (const companion of companions) await companion.turn('first', signal);
  const ended = new AbortController();
  const following = companions.map(async (companion) => {
    let complaint: string | undefined;
    const take = (moment: Moment): Promise<void> =>
      companion.turn(moment, signal).catch((error) => {
        if (signal.aborted || messageOf(error) === complaint) return;
        complaint = messageOf(error);
        warn(`${companion.name}: ${complaint}`);
      });
    while (await sleep(TURN_MS, true, { signal: ended.signal }).catch(() => false))
      if (leads()) await take('meanwhile');
    if (!signal.aborted) await take('last');
  });
  await work()
    .finally(() => ended.abort())
    .finally(() => Promise.all(following));
}
