import { sql } from 'kysely';
import type { Row } from '../model/row.ts';
import type { Budget, Charge, Role } from '../model/spend.ts';
import { MINUTE, type UseByScope, useOf } from './budget-use.ts';
import { thisProcess } from './holder.ts';
import { type Database, now } from './tables.ts';

export interface Caps {
  row: Budget;
  migration: Budget;
}

/** The record that holds the `Caps` of a migration's latest run, for those who watch its spend. */
export const CAPS = 'drover:caps';

export interface Account {
  row: Pick<Row, 'id' | 'migration'>;
  caps: Caps;
}

/** A cap that what is already spent leaves no room under. */
export interface Shortfall {
  scope: keyof Caps;
  cap: keyof Budget;
  limit: number;
  spent: number;
  wanted: number;
}

/** `wait` means that only other rows' reservations are in the way, most of which will come back. */
export type Admission<Granted> = { granted: Granted } | { short: Shortfall } | 'wait';

interface GrantedRun {
  id: number;
  ms: number;
  /** The cap that its time ends at, where that is less than was asked for. */
  endsAt?: Shortfall;
}

const SCOPES = ['row', 'migration'] as const;
const SHORTEST_RUN_MS = 1000;
/** A run on another machine that is this late will never settle. */
const GRACE_MS = MINUTE;

/** Reserves before spending, in one transaction for each migration, so that parallel rows cannot overshoot together. */
export class Ledger {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  startRun(
    account: Account,
    about: { stage: string; step: string; role: Role; agent: string },
    wantedMs: number,
  ): Promise<Admission<GrantedRun>> {
    return this.#locked(account, async (transaction, use) => {
      let [ms, endsAt] = [wantedMs, undefined as Shortfall | undefined];
      for (const scope of SCOPES) {
        const [limit = Infinity, spent] = [account.caps[scope].maxMinutes, use[scope].spent.maxMinutes];
        const left = Math.floor((limit - spent) * MINUTE);
        if (left < ms) [ms, endsAt] = [left, { scope, cap: 'maxMinutes', limit, spent, wanted: 0 }];
      }
      if (endsAt && ms < SHORTEST_RUN_MS) return { short: endsAt };
      const refusal = refusalOf(account.caps, use, { maxMinutes: ms / MINUTE, maxTurns: 1 });
      if (refusal) return refusal;
      const { id: row_id, migration } = account.row;
      const expires_at = new Date(Date.now() + ms + GRACE_MS).toISOString();
      const run = { ...about, row_id, migration, at: now(), holder: thisProcess(), ms: 0, held_ms: ms, expires_at };
      const { id } = await transaction.insertInto('runs').values(run).returning('id').executeTakeFirstOrThrow();
      return { granted: { id, ms, endsAt } };
    });
  }

  /** The time so far is all that is known of a run that is then killed. */
  async spendTime(run: number, ms: number): Promise<void> {
    await this.#db.updateTable('runs').set({ ms }).where('id', '=', run).where('ms', '<', ms).execute();
  }

  async endRun(run: number, ms: number): Promise<void> {
    await this.#db.updateTable('runs').set({ ms, expires_at: null }).where('id', '=', run).execute();
  }

  /** Gives the call's number. What a killed process reserved stays spent, as the provider may have charged it. */
  reserve(account: Account, run: number, model: string, most: Charge): Promise<Admission<number>> {
    return this.#locked(account, async (transaction, use) => {
      const wanted = { maxUsd: most.usd, maxTokens: most.inputTokens + most.outputTokens, maxTurns: 1 };
      const refusal = refusalOf(account.caps, use, wanted);
      if (refusal) return refusal;
      const call = { ...columnsOf({ ...most, assumed: true }), run_id: run, model, at: now(), settled: 0 };
      const { id } = await transaction.insertInto('calls').values(call).returning('id').executeTakeFirstOrThrow();
      await writeCost(transaction, account.row.id);
      return { granted: id };
    });
  }

  /** `null` takes back a call that the provider turned away. */
  async settle({ row }: Account, call: number, charge: Charge | null): Promise<void> {
    await this.#db.transaction().execute(async (transaction) => {
      const change = charge
        ? transaction
            .updateTable('calls')
            .set({ ...columnsOf(charge), settled: 1 })
            .where('id', '=', call)
        : transaction.deleteFrom('calls').where('id', '=', call);
      await change.execute();
      await writeCost(transaction, row.id);
    });
  }

  #locked<Result>(
    { row }: Account,
    work: (transaction: Database, use: UseByScope) => Promise<Result>,
  ): Promise<Result> {
    return this.#db.transaction().execute(async (transaction) => {
      // An update locks on both engines.
      await transaction.updateTable('migrations').set({ hash: sql`hash` }).where('name', '=', row.migration).execute();
      return work(transaction, await useOf(transaction, row));
    });
  }
}

function refusalOf(caps: Caps, use: UseByScope, wants: Budget): Admission<never> | undefined {
  // Sums of cents are not exact in binary.
  const over = (total: number, limit: number): boolean => total > limit + 1e-9;
  let crowded = false;
  for (const scope of SCOPES) {
    for (const [cap, wanted] of Object.entries(wants) as [keyof Budget, number][]) {
      const [limit = Infinity, spent] = [caps[scope][cap], use[scope].spent[cap]];
      if (limit === 0 || over(spent + wanted, limit)) return { short: { scope, cap, limit, spent, wanted } };
      crowded ||= over(spent + use[scope].held[cap] + wanted, limit);
    }
  }
  return crowded ? 'wait' : undefined;
}

function columnsOf({ usd, assumed, inputTokens, cachedTokens, outputTokens }: Charge) {
  const tokens = { input_tokens: inputTokens, cached_tokens: cachedTokens, output_tokens: outputTokens };
  return { usd, assumed: Number(assumed), ...tokens };
}

/** The cell is a sum of the calls, and so no change to the row: it wakes no stage and adds no event. */
async function writeCost(transaction: Database, row_id: number): Promise<void> {
  const { usd } = await transaction
    .selectFrom('calls')
    .select(sql<number>`coalesce(sum(usd), 0)`.as('usd'))
    .where('run_id', 'in', transaction.selectFrom('runs').select('id').where('row_id', '=', row_id))
    .executeTakeFirstOrThrow();
  const value = JSON.stringify(Number(usd.toPrecision(10)));
  await transaction
    .insertInto('cells')
    .values({ row_id, name: 'costUsd', value, set_by_person: 0, holds_for: null })
    .onConflict((conflict) => conflict.columns(['row_id', 'name']).doUpdateSet({ value }))
    .execute();
}
