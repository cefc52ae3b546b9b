import { setTimeout as sleep } from 'node:timers/promises';
import type { PostgresPool, PostgresPoolClient } from 'kysely';
import type pg from 'pg';
import { codeOf, messageOf } from '../../model/errors.ts';
import { storable } from '../storable.ts';

export interface Patience {
  /** How long a server that has gone away is waited for. */
  ms: number;
  warn(text: string): void;
}

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;
/** A process that freezes in a transaction would keep its locks for good. */
const BEGIN = "begin; set local idle_in_transaction_session_timeout = '10s'";
/** PostgreSQL's codes for a connection that failed, a server that stops, starts or is full, and that timeout. Then Node's. */
const LOST =
  /^(08\w{3}|57P0[123]|53300|25P03|25006|ECONN\w+|EPIPE|ENOENT|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)$/;
const DEADLOCK = '40P01';

/** Marks what the server said, so that an error of the same code from anywhere else is never taken for it. */
class Passing extends Error {}

/** Does `work` again for as long as the server is away. It must be safe to repeat, as a commit's answer can be lost. */
export async function patiently<Result>({ ms, warn }: Patience, work: () => Promise<Result>): Promise<Result> {
  let since: number | undefined;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      since ??= Date.now();
      if (!(error instanceof Passing)) throw error;
      if (Date.now() - since >= ms) throw error.cause;
      if (pauseMs > LONGEST_PAUSE_MS / 2 && pauseMs < LONGEST_PAUSE_MS)
        warn(`Waiting for PostgreSQL: ${error.message}`);
      await sleep(pauseMs * (0.5 + Math.random()));
    }
  }
}

/** A statement outside a transaction outlasts a restart of the server. One inside fails, for `patiently` to repeat the whole. */
export function patientPool(pool: pg.Pool, patience: Patience): PostgresPool {
  // The query that is under way, or the next one, gets the error.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));

  function connect(): PostgresPoolClient {
    let client: pg.PoolClient | undefined;
    let inTransaction = false;

    async function once(text: string, parameters: readonly unknown[]): Promise<pg.QueryResult> {
      try {
        client ??= await pool.connect();
        return [await client.query(text, storable(parameters))].flat()[0] as pg.QueryResult;
      } catch (error) {
        const isLost =
          LOST.test(codeOf(error) ?? '') ||
          /Connection terminated|not queryable|timeout exceeded/.test(messageOf(error));
        if (isLost) {
          client?.release(true);
          client = undefined;
        }
        throw isLost || codeOf(error) === DEADLOCK
          ? new Passing(messageOf(error) || codeOf(error), { cause: error })
          : error;
      }
    }

    async function query(text: string, parameters: readonly unknown[] = []): Promise<Partial<pg.QueryResult>> {
      if (text === 'rollback') {
        inTransaction = false;
        return (client && (await once(text, []).catch(() => undefined))) ?? { rows: [] };
      }
      if (text === 'begin') inTransaction = true;
      else if (!inTransaction) return patiently(patience, () => once(text, parameters));
      // A new connection would run the rest outside any transaction.
      else if (!client) throw new Passing('The connection was lost.', { cause: new Error('The connection was lost.') });
      const result = await once(text === 'begin' ? BEGIN : text, parameters);
      if (text === 'commit') inTransaction = false;
      return result;
    }

    return { query, release: () => client?.release() } as PostgresPoolClient;
  }

  return { connect: async () => connect(), end: () => pool.end() };
}
