import { join } from 'node:path';
import { patiently } from '../support/forges/gitea/people.ts';
import type { User } from '../support/story.ts';
import { startWorker, type TestWorker } from '../support/workers.ts';

const WORKERS = 4;
/** A process that starts while PostgreSQL is down ends at once, and whoever started it tries again. */
export const BOARD_AWAY = /cannot be opened|pg-boss cannot start/;

/** Four workers. One that replaces another is a new machine, with an empty cache. */
export async function startCrew(user: User) {
  const all: TestWorker[] = [];
  const living = new Set<TestWorker>();
  let hired = 0;
  async function hire(): Promise<void> {
    const [name, args] = [`worker-${++hired}`, [join(user.dir, 'm.ts'), '--concurrency', '2']];
    const worker = await patiently(BOARD_AWAY, () => startWorker(user, name, args));
    all.push(worker);
    living.add(worker);
  }
  await Promise.all(Array.from({ length: WORKERS }, hire));
  return {
    all,
    living,
    async replace(worker: TestWorker): Promise<void> {
      living.delete(worker);
      worker.signal('SIGKILL');
      await hire();
    },
    drain: () => Promise.all([...living].map((worker) => worker.signal('SIGTERM') && worker.ended())),
  };
}

export type Crew = Awaited<ReturnType<typeof startCrew>>;
