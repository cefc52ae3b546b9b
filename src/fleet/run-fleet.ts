import type { Post } from '../board/post.ts';
import type { Scope } from '../board/scope.ts';
import { Mover, type MoverOptions } from './mover.ts';

export interface FleetOptions extends MoverOptions {
  scope: Scope;
  /** On a board that others can give orders on: the one that this loop has given itself. */
  post?: Post;
}

/** Without `--watch`, the run waits for work that is due within this time. */
const SOON_MS = 30_000;
/** How often an idle run looks for people's edits and other processes' rows. */
export const POLL_MS = 250;

export const isSoon = (time: Date | undefined): boolean => time !== undefined && time.getTime() <= Date.now() + SOON_MS;

/** Moves rows until nothing can move soon, or until the signal fires. Each free slot takes the next row that has work. */
export function runFleet(options: FleetOptions): Promise<void> {
  const { board, scope, concurrency, dryRun, watch, post } = options;
  const mover = new Mover(options);
  const queue = board.queue(scope, mover.stages, post);
  let wake = (): void => {};

  return mover.until(async () => {
    await queue.wakeAll({ recheck: !dryRun });
    while (!mover.signal.aborted) {
      const slotFreed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const claim = mover.busy < concurrency ? await queue.claim() : undefined;
      if (claim) {
        void mover.start(claim).then(() => wake());
        // SQLite answers without I/O, so quick stages would otherwise starve signals and timers.
        await new Promise(setImmediate);
        continue;
      }
      if (mover.busy === 0 && post && !(await board.orders.stands(post.terms))) break;
      if (mover.busy === 0 && !watch) {
        if (mover.hasMoved()) {
          await queue.wakeTurns();
          continue;
        }
        if (!isSoon(await queue.nextWake())) break;
      }
      const poll = setTimeout(wake, POLL_MS);
      await slotFreed;
      clearTimeout(poll);
    }
  });
}
