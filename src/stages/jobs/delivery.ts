import { ForgeBusy } from '../../forges/forge.ts';
import { DroverError, messageOf } from '../../model/errors.ts';
import { done, later } from '../../model/outcome.ts';
import type { Row, Status } from '../../model/row.ts';
import type { Stage, StageContext } from '../../model/stage.ts';
import { type DeliveryName, type JobReport, reportOf, TRIES } from './job.ts';

export const ENDED: readonly Status[] = ['done', 'stuck', 'skipped', 'closed'];

/** Says in a few words what became of the report. It throws a `DroverError` where trying again would not help. */
export type Send = (row: Row, report: JobReport, context: StageContext) => Promise<string>;

interface Dispatcher {
  mask(text: string): string;
  warn(text: string): void;
}

type Tries = Partial<Record<DeliveryName, { failures: number; next: string }>>;

/** The pause doubles from a second to an hour, which makes about nine hours in all. */
const MAX_FAILURES = 21;
const MAX_PAUSE_MS = 3600_000;

/** A stage that sends the outcome of a job somewhere, at least once. Its failure never changes the job's own. */
export function delivery(name: DeliveryName, send: Send, { mask, warn }: Dispatcher): Stage {
  return {
    name,
    picks: { status: ENDED, [name]: null },
    writes: [name, TRIES],
    publishes: true,
    async run(row, context) {
      const tries = (row[TRIES] ?? {}) as Tries;
      const { failures = 0, next } = tries[name] ?? {};
      const settled = (how: string) => done({ [name]: mask(how), [TRIES]: { ...tries, [name]: undefined } });
      // Any write to the row wakes it.
      if (next && new Date(next) > new Date()) return later(new Date(next), `${name} is to be tried again.`);
      try {
        return settled(await send(row, await reportOf(row, context.board, mask), context));
      } catch (error) {
        context.signal.throwIfAborted();
        if (error instanceof DroverError || failures + 1 === MAX_FAILURES) {
          warn(mask(`The ${name} of row ${row.id} was given up: ${messageOf(error)}`));
          return settled(`failed: ${messageOf(error)}`);
        }
        const asked = error instanceof ForgeBusy && error.until ? error.until.getTime() - Date.now() : 0;
        const until = new Date(Date.now() + Math.min(Math.max(1000 * 2 ** failures, asked), MAX_PAUSE_MS));
        await context.save({ [TRIES]: { ...tries, [name]: { failures: failures + 1, next: until.toISOString() } } });
        return later(until, mask(messageOf(error)));
      }
    },
  };
}
