import { Kysely, PostgresDialect, type Transaction, type TransactionBuilder } from 'kysely';
import pg from 'pg';
import type { Database, Tables } from '../tables.ts';
import { Traits } from '../traits.ts';
import { Doorbell } from './doorbell.ts';
import { type Patience, patiently, patientPool } from './patient-pool.ts';

interface PostgresOptions {
  leaseMs?: number;
  warn?(text: string): void;
}

const CONNECTIONS = 8;
const CONNECT_MS = 15_000;
const PATIENCE_MS = 10 * 60_000;

/** Fails at once for a server that cannot be reached. One that goes away later is waited for. */
export async function openPostgres(
  connection: pg.PoolConfig,
  { leaseMs, warn = () => {} }: PostgresOptions = {},
): Promise<{ db: Database; doorbell: Doorbell }> {
  const pool = new pg.Pool({
    ...{ application_name: 'drover', max: CONNECTIONS, keepAlive: true, keepAliveInitialDelayMillis: 10_000 },
    ...{ connectionTimeoutMillis: CONNECT_MS, ...connection },
  });
  const patience: Patience = { ms: PATIENCE_MS, warn };
  const dialect = new PostgresDialect({ pool: patientPool(pool, patience) });
  const { rows } = await pool.query('select current_schema() as name').catch(async (error: unknown) => {
    await pool.end();
    throw error;
  });
  const doorbell = new Doorbell(connection, rows[0]?.name ?? '');
  const ring = doorbell.ring.bind(doorbell);

  class Patient extends Kysely<Tables> {
    override transaction(): TransactionBuilder<Tables> {
      const builder = super.transaction();
      const execute = builder.execute.bind(builder);
      builder.execute = <Result>(work: (transaction: Transaction<Tables>) => Promise<Result>): Promise<Result> =>
        patiently(patience, () => execute(work));
      return builder;
    }

    override async destroy(): Promise<void> {
      await doorbell.close();
      await pool.end();
    }
  }
  return { doorbell, db: new Patient({ dialect, plugins: [new Traits('postgres', { leaseMs, ring })] }) };
}
