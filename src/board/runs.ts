import { sql } from 'kysely';
import type { Charge, Role, TranscriptEntry } from '../model/spend.ts';
import { rowsIn, type Scope } from './scope.ts';
import type { Database } from './tables.ts';

export interface StoredCall extends Charge {
  model: string;
  at: string;
}

/** One agent's work on one task. */
export interface StoredRun {
  id: number;
  stage: string;
  step: string;
  role: Role;
  agent: string;
  at: string;
  ms: number;
  /** What Drover made of it. Null while it runs, and when it was killed. */
  outcome: string | null;
  calls: StoredCall[];
}

export interface Spend extends Charge {
  role: Role;
  step: string;
  model: string;
  runs: number;
  calls: number;
}

/** What agents did, and what it cost. The ledger starts and ends their runs. */
export class Runs {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async append(run: number, entry: TranscriptEntry): Promise<void> {
    await this.#db
      .insertInto('transcripts')
      .values({ run_id: run, entry: JSON.stringify(entry) })
      .execute();
  }

  async conclude(run: number, outcome: string): Promise<void> {
    await this.#db.updateTable('runs').set({ outcome }).where('id', '=', run).execute();
  }

  async transcript(run: number): Promise<TranscriptEntry[]> {
    const entries = this.#db.selectFrom('transcripts').select('entry').where('run_id', '=', run).orderBy('id');
    return (await entries.execute()).map(({ entry }) => JSON.parse(entry));
  }

  async of(row: number): Promise<StoredRun[]> {
    const runs = this.#db.selectFrom('runs').where('row_id', '=', row);
    const calls = await this.#db
      .selectFrom('calls')
      .select(['run_id', 'model', 'at', 'usd', 'assumed'])
      .select(['input_tokens as inputTokens', 'cached_tokens as cachedTokens', 'output_tokens as outputTokens'])
      .where('run_id', 'in', runs.select('id'))
      .orderBy('id')
      .execute();
    const records = runs.select(['id', 'stage', 'step', 'role', 'agent', 'at', 'ms', 'outcome']).orderBy('id');
    return (await records.execute()).map((run) => ({
      ...run,
      calls: calls.flatMap(({ run_id, ...call }) => (run_id === run.id ? { ...call, assumed: call.assumed > 0 } : [])),
    }));
  }

  /** By step and model. */
  async spend(scope: Scope): Promise<Spend[]> {
    // PostgreSQL gives a large integer as text.
    const number = (expression: string) => sql<number>`cast(${sql.raw(expression)} as double precision)`;
    const groups = await this.#db
      .selectFrom('calls')
      .innerJoin('runs', 'runs.id', 'calls.run_id')
      .where('row_id', 'in', rowsIn(this.#db, scope).select('id'))
      .groupBy(['role', 'step', 'model'])
      .select(['role', 'step', 'model', number('count(distinct run_id)').as('runs'), number('count(*)').as('calls')])
      .select([number('sum(usd)').as('usd'), number('max(assumed)').as('assumed')])
      .select([number('sum(input_tokens)').as('inputTokens'), number('sum(cached_tokens)').as('cachedTokens')])
      .select(number('sum(output_tokens)').as('outputTokens'))
      .orderBy(sql`min(calls.id)`)
      .execute();
    return groups.map((group) => ({ ...group, assumed: group.assumed > 0 }));
  }
}
