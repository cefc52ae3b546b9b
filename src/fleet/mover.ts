import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Claim } from '../board/claim.ts';
import type { Row } from '../model/row.ts';
import type { Stage } from '../model/stage.ts';
import { CircleGuard } from './circle-guard.ts';
import { PollShare } from './poll-share.ts';
import { runStage, type StageOptions } from './run-stage.ts';

export interface FleetObserver {
  started(row: Row, stage: string): void;
  finished(before: Row, after: Row): void;
}

export interface MoverOptions extends Omit<StageOptions, 'backoffMs' | 'polls'> {
  /** Where several pick a row, the first runs first. */
  stages: readonly Stage[];
  /** How many may run at once. */
  concurrency: number;
  observer?: FleetObserver;
  backoffMs?: readonly number[];
}

const BACKOFF_MS = [1000, 3000, 9000];

/** Runs stages on the rows that a loop has claimed. When the board fails, it stops them all. */
export class Mover {
  /** Those that this run may use. */
  readonly stages: readonly Stage[];
  readonly signal: AbortSignal;
  readonly #options: MoverOptions;
  readonly #boardFailed = new AbortController();
  readonly #circles = new CircleGuard();
  readonly #running = new Set<Promise<void>>();
  readonly #polls: PollShare;
  #moved = false;

  constructor(options: MoverOptions) {
    this.#options = options;
    this.#polls = new PollShare(options.concurrency);
    this.signal = AbortSignal.any([options.signal, this.#boardFailed.signal]);
    setMaxListeners(0, this.signal);
    this.stages = options.stages
      .filter((stage) => !(options.dryRun && stage.publishes))
      .map((stage) => this.#circles.guard(stage));
  }

  get busy(): number {
    return this.#running.size;
  }

  /** Whether a row has changed since this was last asked. */
  hasMoved(): boolean {
    const moved = this.#moved;
    this.#moved = false;
    return moved;
  }

  /** Never rejects. */
  start(claim: Claim): Promise<void> {
    const task: Promise<void> = this.#work(claim)
      .catch((error) => this.#boardFailed.abort(error))
      .finally(() => this.#running.delete(task));
    this.#running.add(task);
    return task;
  }

  /** Runs the loop, and then waits for the stages that it started. */
  async until(loop: () => Promise<void>): Promise<void> {
    await loop().catch((error) => this.#boardFailed.abort(error));
    await Promise.all(this.#running);
    this.#boardFailed.signal.throwIfAborted();
  }

  async #work(claim: Claim): Promise<void> {
    const { board, observer, dryRun, watch, backoffMs = BACKOFF_MS } = this.#options;
    const before = claim.row;
    observer?.started(before, claim.stage.name);
    const run = (): Promise<void> =>
      runStage(claim, { board, signal: this.signal, dryRun, watch, backoffMs, polls: this.#polls });
    await this.#circles.count(claim, () => board.tenure.during(() => claim.vouch(), run));
    this.#moved ||= !isDeepStrictEqual(before, claim.row);
    observer?.finished(before, claim.row);
  }
}
