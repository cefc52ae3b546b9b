import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Board } from '../src/board/board.ts';
import { openDatabase } from '../src/board/open-board.ts';
import { AWAKE, type Database, type Engine, now } from '../src/board/tables.ts';
import { Desk } from '../src/fleet/desk.ts';
import { runFleet } from '../src/fleet/run-fleet.ts';
import { workShift } from '../src/fleet/shift.ts';
import { done } from '../src/model/outcome.ts';
import type { Stage } from '../src/model/stage.ts';
import { Census } from '../src/stages/rollout/census.ts';
import { waitToOpen } from '../src/stages/rollout/turns.ts';
import { waveBySize } from '../src/stages/rollout/waves.ts';
import { type Postgres, startPostgres } from '../tests/support/postgres.ts';
import { CONCURRENCY } from './contenders.ts';

export const BOARD_SIZES = [5000, 50_000] as const;

const MIGRATION = 'bench';
const POST = { worker: 'bench', terms: '{}', hash: 'hash' };
const [ROUNDS, WARM_UP, ROWS_A_TURN] = [31, 2, 10];
const ROLLOUT = { waves: [5, 50], maxOpen: 20, breaker: { maxFailureRate: 0.5 } };
const BATCH = 1000;
const TOMORROW = new Date(Date.now() + 24 * 3600_000).toISOString();
const LOOPS = [
  ['SQLite, a run', 'sqlite', 'run'],
  ['PostgreSQL, a run', 'postgres', 'run'],
  ['PostgreSQL, a worker', 'postgres', 'worker'],
] as const;

const targetOf = (index: number): string => `https://git.example.com/acme/service-${index}.git`;

/** Written straight into the tables, with an origin and an order for each row, as a search of a forge leaves them. */
async function fill(db: Database, board: Board, size: number): Promise<string[]> {
  const origins = Array.from({ length: size }, (_, index) => targetOf(index));
  await board.register({ name: MIGRATION, source: {}, hash: POST.hash });
  const common = { migration: MIGRATION, key: '', kind: 'change', status: 'queued', waits: '{}' } as const;
  for (let start = 0; start < size; start += BATCH) {
    const rows = origins.slice(start, start + BATCH).map((target) => ({
      ...{ ...common, target, origin: target, priority: 25, revision: 0, wake_at: AWAKE, updated_at: now() },
    }));
    const added = await db.insertInto('rows').values(rows).returning('id').execute();
    const event = { at: now(), actor: 'run', action: 'add', detail: '{"to":"queued"}' };
    await db
      .insertInto('events')
      .values(added.map(({ id }) => ({ ...event, row_id: id })))
      .execute();
  }
  await board.orders.give({ migration: MIGRATION, origins }, POST.terms, () => false);
  await board.queue({ migration: MIGRATION, origins }, []).wakeAll({ recheck: true });
  return origins;
}

/** The real loop on a board of its own. Its one stage does nothing, and stands still between turns. */
async function loopOn(home: string, size: number, engine: Engine, loop: 'run' | 'worker', server: Postgres) {
  await mkdir(home, { recursive: true });
  const postgres = engine === 'postgres' ? { url: await server.newDatabase() } : undefined;
  const { db } = await openDatabase({ home, version: '0.0.0', create: true, postgres });
  const board = new Board(db);
  const origins = await fill(db, board, size);
  const stop = new AbortController();
  const held: (() => void)[] = [];
  let [allowed, onFull] = [0, (): void => {}];
  const stage: Stage = {
    ...{ name: 'work', picks: { status: 'queued' }, writes: ['status'] },
    async run() {
      if (allowed > 0) allowed--;
      else await new Promise<void>((resolve) => held.push(resolve) === CONCURRENCY && onFull());
      return done({ status: 'done' });
    },
  };
  const full = (): Promise<void> => new Promise((resolve) => (onFull = resolve));
  const options = { board, stages: [stage], signal: stop.signal, dryRun: false, watch: false };
  const shift = { post: POST, desk: new Desk(CONCURRENCY), drain: stop.signal, began() {}, leads: () => true };
  const running =
    loop === 'run'
      ? runFleet({ ...options, scope: { migration: MIGRATION, origins }, concurrency: CONCURRENCY })
      : workShift({ ...options, scope: { migration: MIGRATION } }, shift);
  await Promise.race([full(), running]);
  const scope = loop === 'run' ? { migration: MIGRATION, origins } : { migration: MIGRATION };
  const queue = board.queue(scope, [stage], loop === 'worker' ? POST : undefined);
  const census = new Census(board, MIGRATION);
  let asked = 0;

  return {
    /** Milliseconds for each row. */
    async turn(): Promise<number> {
      const start = performance.now();
      allowed = ROWS_A_TURN - CONCURRENCY;
      for (const release of held.splice(0)) release();
      await Promise.race([full(), running]);
      return (performance.now() - start) / ROWS_A_TURN;
    },
    /** All that the loop asks of the board when a row has ended and no other is due. */
    async idleLook(): Promise<number> {
      const start = performance.now();
      if (await queue.claim()) throw new Error('A row was due.');
      await queue.wakeTurns();
      if (!(await queue.nextWake({ after: new Date() }))) throw new Error('No row was asleep.');
      if (loop === 'worker') await board.orders.standing();
      return performance.now() - start;
    },
    /** All that waves, a cap and the breaker ask for one row, just after another has changed. */
    async askForTurn(): Promise<number> {
      const { row } = await board.row(++asked);
      await board.set(asked, 'wave', 1 + (asked % 3), 'bench');
      const start = performance.now();
      const tally = await census.tally();
      waveBySize(row, tally, ROLLOUT.waves);
      const migration = { rollout: ROLLOUT };
      const wait = await waitToOpen({ migration, census, pollMs: 1000 }, row, { board: board.records(MIGRATION) });
      if (!wait) throw new Error('It was its turn.');
      return performance.now() - start;
    },
    /** The rows that are first in line wait until tomorrow. */
    async putToSleep(part: number): Promise<void> {
      const waits = JSON.stringify({ work: { kind: 'later', until: TOMORROW } });
      const first = db.updateTable('rows').where('id', '<=', size * part);
      await first.where('status', '=', 'queued').set({ wake_at: TOMORROW, waits }).execute();
    },
    async close(): Promise<void> {
      stop.abort();
      for (const release of held.splice(0)) release();
      allowed = Infinity;
      await running.finally(() => board.close());
    },
  };
}

type Loop = Awaited<ReturnType<typeof loopOn>>;

/** The sizes take turns, so that a machine which drifts favours neither. */
async function medians(loops: Loop[], measure: (loop: Loop) => Promise<number>): Promise<number[]> {
  const times: number[][] = loops.map(() => []);
  for (let round = 0; round < WARM_UP + ROUNDS; round++)
    for (const [index, loop] of loops.entries()) times[index].push(await measure(loop));
  return times.map((own) => own.slice(WARM_UP).sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);
}

/** Milliseconds at each size, by loop and by the state of the board. */
export async function loopCosts(dir: string): Promise<Record<string, number[]>> {
  const server = await startPostgres();
  const costs: Record<string, number[]> = {};
  try {
    for (const [name, engine, kind] of LOOPS) {
      const loops: Loop[] = [];
      try {
        for (const size of BOARD_SIZES)
          loops.push(await loopOn(join(dir, name, `${size}`), size, engine, kind, server));
        costs[`${name}, all due`] = await medians(loops, (loop) => loop.turn());
        for (const loop of loops) await loop.putToSleep(0.8);
        costs[`${name}, most asleep`] = await medians(loops, (loop) => loop.turn());
        for (const loop of loops) await loop.putToSleep(1);
        costs[`${name}, an idle look`] = await medians(loops, (loop) => loop.idleLook());
        if (kind === 'run') costs[`${name}, a row's turn`] = await medians(loops, (loop) => loop.askForTurn());
      } finally {
        for (const loop of loops) await loop.close();
      }
    }
    return costs;
  } finally {
    await server.stop();
  }
}
