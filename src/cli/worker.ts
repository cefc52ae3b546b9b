import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Board } from '../board/board.ts';
import { thisProcess } from '../board/holder.ts';
import type { Order } from '../board/orders.ts';
import type { Worker } from '../board/roster.ts';
import { Desk } from '../fleet/desk.ts';
import type { Shift } from '../fleet/shift.ts';
import { secretsIn } from '../integrations/secrets.ts';
import { DroverError, messageOf } from '../model/errors.ts';
import type { Standing } from '../model/worker.ts';
import { chooseSandbox } from './choose-sandbox.ts';
import { type LoadedMigration, loadRecorded } from './load-migration.ts';
import type { MachineryFlags } from './machinery.ts';
import { moveRows } from './move-rows.ts';
import { VERSION } from './settings.ts';
import { readTerms } from './terms.ts';
import type { Progress } from './views/progress.ts';

export interface WorkerFlags extends MachineryFlags {
  name?: string;
  concurrency?: number;
}

interface Options {
  board: Board;
  /** The migrations that it has, beside the recipes. */
  files: readonly LoadedMigration[];
  flags: WorkerFlags & { concurrency: number };
  progress: Progress;
  ready(name: string): void;
  /** Finish the stages under way, and end. */
  drain: AbortSignal;
  /** Give them up, and end. */
  signal: AbortSignal;
}

interface Duty {
  /** Nothing while it is being set up. */
  standing?: Standing;
  withdrawn: AbortController;
  done: Promise<void>;
  /** When one that could not be served is tried again. */
  retryAt?: number;
}

const ROLL_CALL_MS = 1000;
const RETRY_MS = 30_000;

/** Keeps one shift going for each order that stands, and tells the board what it serves. */
export async function serveOrders(options: Options): Promise<void> {
  const { board, flags, progress, drain, signal } = options;
  const { name = `${hostname()}-${process.pid}`, concurrency: slots } = flags;
  const [id, desk, { mask }] = [thisProcess(), new Desk(slots), secretsIn(process.env, [])];
  const duties = new Map<string, Duty>();
  /** Those whose order is gone, and whose last stages may still be running. */
  const ending = new Set<Promise<void>>();
  let colleagues: Worker[] = [];

  function begin(order: Order, earlier?: Duty): Duty {
    const { migration, terms } = order;
    const duty: Duty = { withdrawn: new AbortController(), done: Promise.resolve(), standing: earlier?.standing };
    const { hash, flags: asked } = readTerms(terms);
    const shift: Shift = {
      ...{ desk, post: { worker: id, terms, hash }, drain: AbortSignal.any([drain, duty.withdrawn.signal]) },
      began() {
        duty.standing = { migration };
        progress.note(`Serving ${migration}.`);
      },
      leads: () => colleagues.find(({ posts }) => posts[terms] && !posts[terms].refusal)?.id === id,
    };
    // Terms that are withdrawn must not go on to merge, so their stages are given up and not drained.
    const stop = AbortSignal.any([signal, duty.withdrawn.signal]);
    const serve = async (): Promise<void> => {
      const loaded = await definitionFor(options, order);
      const run = { ...loaded, targets: [], notes: [], whole: true, shift, flags: { ...flags, ...asked } };
      await moveRows(board, run, progress, stop);
    };
    duty.done = serve().catch((error: unknown) => {
      if (stop.aborted) return;
      const refusal = mask([messageOf(error), error instanceof DroverError ? (error.next ?? []) : []].flat().join(' '));
      if (refusal !== duty.standing?.refusal) progress.note(`Not serving ${migration}. ${refusal}`);
      Object.assign(duty, { standing: { migration, refusal }, retryAt: Date.now() + RETRY_MS });
    });
    return duty;
  }

  async function rollCall(): Promise<void> {
    const orders = await board.orders.standing();
    for (const [terms, { withdrawn, done }] of duties) {
      if (orders.some((order) => order.terms === terms)) continue;
      withdrawn.abort(new DroverError('stopped', 'A later run has other terms.'));
      duties.delete(terms);
      ending.add(done);
      void done.then(() => ending.delete(done));
    }
    for (const order of drain.aborted ? [] : orders) {
      const duty = duties.get(order.terms);
      if (!duty || (duty.retryAt ?? Infinity) < Date.now()) duties.set(order.terms, begin(order, duty));
    }
    const posts = Object.fromEntries(
      [...duties].flatMap(([terms, { standing }]) => (standing ? [[terms, standing]] : [])),
    );
    await board.roster.report({ name, slots, posts, version: VERSION, state: drain.aborted ? 'draining' : 'ready' });
    colleagues = await board.roster.workers();
  }

  // A worker runs whatever the board brings.
  await (await chooseSandbox(flags.sandbox ?? 'auto', 'Code from a URL', progress.note)).close?.();
  await board
    .listen?.(() => desk.wake(drain))
    .catch((error: unknown) => {
      const next = 'Let its user create the schema drover_jobs in that database.';
      throw new DroverError('board-unusable', `pg-boss cannot start: ${messageOf(error)}`, next);
    });
  await rollCall();
  options.ready(name);
  while (await sleep(ROLL_CALL_MS, true, { signal: drain }).catch(() => false)) await rollCall();
  const drained = Promise.all([...ending, ...[...duties.values()].map(({ done }) => done)]).then(() => true);
  do await rollCall();
  while (!(await Promise.race([drained, sleep(ROLL_CALL_MS, false, { ref: false })])));
  await board.roster.leave();
}

/** The board only names a file. The code that runs is what this worker was started with. */
async function definitionFor({ board, files }: Options, { migration, terms }: Order): Promise<LoadedMigration> {
  const { hash, version } = readTerms(terms);
  const record = await board.definitionOf(migration);
  const isRecipe = (record.source as { recipe?: string }).recipe !== undefined;
  const refusal = (why: string): DroverError => new DroverError('no-migration', why);
  if (isRecipe && version !== VERSION)
    throw refusal(`The recipe is that of Drover ${version}, and this is ${VERSION}.`);
  const candidates = isRecipe
    ? [await loadRecorded(record)]
    : files.filter((file) => file.migration.name === migration);
  const loaded = candidates.find((file) => file.record.hash === hash);
  if (loaded) return loaded;
  throw refusal(
    candidates.length > 0
      ? 'Its file differs from the one that was run. After an edit, restart it.'
      : 'It was not started with that file.',
  );
}
