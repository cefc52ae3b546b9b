import { setTimeout as sleep } from 'node:timers/promises';
import type { Board } from '../board/board.ts';
import type { Worker } from '../board/roster.ts';
import type { Scope } from '../board/scope.ts';
import { DroverError } from '../model/errors.ts';
import type { Row } from '../model/row.ts';
import type { FleetObserver } from './mover.ts';
import { isSoon, POLL_MS } from './run-fleet.ts';

interface FollowOptions {
  board: Board;
  scope: Scope;
  terms: string;
  watch: boolean;
  signal: AbortSignal;
  observer: Pick<FleetObserver, 'finished'> & { track(rows: readonly Row[]): void; note(text: string): void };
}

export const TAKEN_OVER = 'A later run has taken these rows over.';
const NAMED_ROWS = 5;

/** Shows what workers do with an order, until nothing can move soon. It moves no row, and its end stops none. */
export async function follow({ board, scope, terms, watch, signal, observer }: FollowOptions): Promise<void> {
  const { migration } = scope;
  const [feed, queue] = [await board.feed(), board.queue(scope, [])];
  const origins = scope.origins && new Set(scope.origins);
  const known = new Map((await board.list(scope)).map(({ row }) => [row.id, row]));
  observer.track([...known.values()]);
  let [moved, said] = [false, ''];
  const say = (text: string): void => {
    if (text && text !== said) observer.note(text);
    said = text;
  };

  async function show(): Promise<void> {
    for (const { row, origin } of await board.list({ migration, ids: await feed.changed() })) {
      if (origins?.has(origin) === false) continue;
      const before = known.get(row.id) ?? row;
      moved ||= JSON.stringify(before) !== JSON.stringify(row);
      known.set(row.id, row);
      observer.finished(before, row);
    }
  }

  do {
    const workers = (await board.roster.workers()).filter(({ state }) => state === 'ready');
    const serving = workers.filter(({ posts }) => posts[terms] && !posts[terms].refusal);
    const declined = await board.roster.declinedBy(serving, migration);
    const hasWork = isSoon(await queue.nextWake({ except: [...declined.keys()] }));
    await show();
    if (!(await board.orders.stands(terms))) return observer.note(TAKEN_OVER);
    const left = [...declined].filter(([id]) => known.has(id));
    const problem = refusalIn(workers, terms, migration) ?? (hasWork ? undefined : lackOf(left));
    if (watch || (!problem && (hasWork || serving.length === 0))) {
      say(problem?.message ?? (workers.length === 0 ? 'No worker is up. Start one with: drover worker' : ''));
    } else if (moved && serving.length > 0) {
      moved = false;
      await queue.wakeTurns();
    } else if (problem) throw problem;
    else return;
  } while (await sleep(POLL_MS, true, { signal }).catch(() => false));
}

function refusalIn(workers: readonly Worker[], terms: string, migration: string): DroverError | undefined {
  if (workers.length === 0 || !workers.every(({ posts }) => posts[terms]?.refusal)) return undefined;
  const lines = workers.map(({ name, posts }) => `${name}: ${posts[terms]?.refusal}`);
  const next = 'Its rows stay on the board for a worker that can.';
  return new DroverError('no-worker', [`No worker can take ${migration}.`, ...lines].join('\n'), next);
}

function lackOf(declined: readonly [number, string][]): DroverError | undefined {
  if (declined.length === 0) return undefined;
  const lines = declined.slice(0, NAMED_ROWS).map(([id, why]) => `#${id}: ${why}`);
  const headline = `No worker has what ${declined.length === 1 ? 'one row needs' : `${declined.length} rows need`}.`;
  return new DroverError('no-worker', [headline, ...lines].join('\n'), 'They stay on the board for a worker that has.');
}
