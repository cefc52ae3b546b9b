import type pg from 'pg';
import { fromKysely, PgBoss } from 'pg-boss';
import type { Database } from '../tables.ts';

const SCHEMA = 'drover_jobs';
const BATCH = 500;

/** Wake-ups on pg-boss. A job names a row and nothing else, so one that is lost or doubled costs only time. */
export class Doorbell {
  readonly #connection: pg.PoolConfig;
  readonly #queue: string;
  #boss?: Promise<PgBoss>;
  #isListening = false;

  /** Boards in several schemas of one database each have a queue. */
  constructor(connection: pg.PoolConfig, boardSchema: string) {
    this.#connection = connection;
    this.#queue = `wake-${boardSchema.replace(/\W/g, '_')}`;
  }

  /** A row has one waiting job at most. Workers also look by themselves, so a write does not depend on pg-boss starting. */
  async ring(transaction: Database, row: number): Promise<void> {
    const boss = await this.#started().catch(() => undefined);
    await boss?.send(this.#queue, { row }, { singletonKey: String(row), db: fromKysely(transaction) });
  }

  /** Call it before any write. No more jobs are taken until `wake` returns, which leaves them to idle workers. */
  async listen(wake: () => Promise<void>): Promise<void> {
    this.#isListening = true;
    await (await this.#started()).work(this.#queue, { batchSize: BATCH, pollingIntervalSeconds: 1 }, wake);
  }

  async close(): Promise<void> {
    await this.#boss?.then((boss) => boss.stop({ graceful: false })).catch(() => {});
  }

  #started(): Promise<PgBoss> {
    this.#boss ??= (async (): Promise<PgBoss> => {
      const { connectionString, options, host, port, user, database } = this.#connection;
      const boss = new PgBoss({
        ...{ connectionString, options, host, port, user, database, max: 2, application_name: 'drover-jobs' },
        ...{ schema: SCHEMA, schedule: false, supervise: this.#isListening, useListenNotify: this.#isListening },
      });
      // The board's own queries say when the server is away.
      boss.on('error', () => {});
      try {
        await boss.start();
        await boss.createQueue(this.#queue, { policy: 'short', notify: true, retryLimit: 0, deleteAfterSeconds: 60 });
        return boss;
      } catch (error) {
        await boss.stop({ graceful: false }).catch(() => {});
        throw error;
      }
    })();
    return this.#boss;
  }
}
