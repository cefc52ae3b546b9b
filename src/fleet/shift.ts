import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { type Claim, WriteRefused } from '../board/claim.ts';
import type { Post } from '../board/post.ts';
import { localPath } from '../forges/local/inspect.ts';
import { codeOf, messageOf } from '../model/errors.ts';
import type { Stage } from '../model/stage.ts';
import type { Desk } from './desk.ts';
import { Mover } from './mover.ts';
import type { FleetOptions } from './run-fleet.ts';

/** A worker's share in one order. */
export interface Shift {
  post: Post;
  desk: Desk;
  /** Take no more rows, and let the stages that are running finish. */
  drain: AbortSignal;
  /** Called once all that the order needs is at hand. */
  began(): void;
  /** One worker of each migration does what belongs to no row. */
  leads(): boolean;
}

const LACKS = ['toolchain-missing', 'not-admitted'];

/** Moves an order's rows for as long as it stands. Other workers do the same, and leases keep them apart. */
export async function workShift(
  options: Omit<FleetOptions, 'concurrency'>,
  { post, desk, drain, began }: Shift,
): Promise<void> {
  const { board, scope, signal, watch } = options;
  setMaxListeners(0, signal, drain);
  const decline = async (row: number, why: string): Promise<never> => {
    await board.roster.decline(row, why);
    throw new WriteRefused(why);
  };
  /** What this machine lacks is no fault of the row's, so it is left for another. */
  const choosy = (stage: Stage): Stage => ({
    ...stage,
    async run(row, context) {
      const path = localPath(row.target);
      if (path && !existsSync(path)) return decline(row.id, `${path} is not on the worker's machine.`);
      try {
        return await stage.run(row, context);
      } catch (error) {
        if (!LACKS.includes(codeOf(error) ?? '')) throw error;
        return decline(row.id, messageOf(error));
      }
    },
  });
  const mover = new Mover({ ...options, concurrency: desk.slots, stages: options.stages.map(choosy) });
  const queue = board.queue(scope, mover.stages, post);
  const start = (claim: Claim): Promise<void> => mover.start(claim).finally(() => desk.leave());

  began();
  await mover.until(async () => {
    const stop = AbortSignal.any([mover.signal, drain]);
    while (await desk.take(stop)) {
      const news = desk.news();
      const claim = await queue.claim().catch((error: unknown) => {
        desk.leave();
        throw error;
      });
      if (claim) {
        void start(claim);
        continue;
      }
      desk.leave({ unused: true });
      if (!watch && mover.busy === 0 && mover.hasMoved()) await queue.wakeTurns();
      else await desk.rest(news, await queue.nextWake({ after: new Date() }), stop);
    }
  });
}
