import { type Bench, boardsOn, MIGRATION } from '../board/fixture.ts';
import type { Stage } from '../model/stage.ts';
import { type FleetOptions, runFleet } from './run-fleet.ts';

export interface Fleet extends Bench {
  run(stages: Stage[], options?: Partial<FleetOptions>): Promise<void>;
  statuses(): Promise<string[]>;
}

/** Call it at the top of a test file. What it returns gives a test a board with so many rows, numbered from 1. */
export function fleets(): (rows?: number) => Promise<Fleet> {
  const open = boardsOn('sqlite');
  return async (rows = 1) => {
    const bench = await open();
    const { board } = bench;
    for (let id = 1; id <= rows; id++) await bench.add(`/repository-${id}`);
    return {
      ...bench,
      run: (stages, options) =>
        runFleet({
          ...{ board, stages, scope: { migration: MIGRATION }, signal: new AbortController().signal },
          ...{ concurrency: 2, dryRun: false, watch: false, backoffMs: [0, 0, 0], ...options },
        }),
      statuses: async () => (await board.list()).map(({ row }) => row.status),
    };
  };
}

/** A stage that picks queued rows and writes their status, unless told otherwise. */
export function stage(run: Stage['run'], more: Partial<Stage> = {}): Stage {
  return { name: 'work', picks: { status: 'queued' }, writes: ['status'], run, ...more };
}

export function latch(): { opened: Promise<void>; open(): void } {
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
