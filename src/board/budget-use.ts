import { sql } from 'kysely';
import type { Row } from '../model/row.ts';
import type { Budget } from '../model/spend.ts';
import { isDead } from './holder.ts';
import { type Database, now } from './tables.ts';

/** In the units of each cap. */
type Use = Required<Budget>;

export type UseByScope = Record<'row' | 'migration', { spent: Use; held: Use }>;

export const MINUTE = 60_000;

/** What a row and its migration have spent, and what runs that still live have reserved. */
export async function useOf(db: Database, row: Pick<Row, 'id' | 'migration'>): Promise<UseByScope> {
  const runs = db.selectFrom('runs').where('migration', '=', row.migration);
  const open = await runs.selectAll().where('expires_at', '>', now()).execute();
  const live = open.filter(({ holder }) => !isDead(holder));
  const ofRow = sql<number>`case when row_id = ${sql.lit(row.id)} then 1 else 0 end`;
  const liveIds = sql.join([0, ...live.map(({ id }) => id)].map((id) => sql.lit(id)));
  const isHeld = sql<number>`case when settled = 0 and run_id in (${liveIds}) then 1 else 0 end`;
  const calls = await runs
    .innerJoin('calls', 'calls.run_id', 'runs.id')
    .select([ofRow.as('own'), isHeld.as('held'), sql<number>`sum(usd)`.as('usd'), sql<number>`count(*)`.as('turns')])
    .select(sql<number>`sum(input_tokens + output_tokens)`.as('tokens'))
    .groupBy([ofRow, isHeld])
    .execute();
  const times = await runs
    .select([ofRow.as('own'), sql<number>`sum(ms)`.as('ms')])
    .groupBy(ofRow)
    .execute();

  const total = <Item>(items: Item[], of: (item: Item) => number): number =>
    items.reduce((sum, item) => sum + Number(of(item)), 0);
  const within = (scope: keyof UseByScope): UseByScope[keyof UseByScope] => {
    const counts = (own: unknown): boolean => scope === 'migration' || Boolean(own);
    const use = (held: number, ms: number): Use => {
      const groups = calls.filter((group) => counts(group.own) && group.held === held);
      const [maxUsd, maxTokens] = [total(groups, ({ usd }) => usd), total(groups, ({ tokens }) => tokens)];
      return { maxUsd, maxTokens, maxTurns: total(groups, ({ turns }) => turns), maxMinutes: ms / MINUTE };
    };
    const spentMs = total(times, ({ own, ms }) => (counts(own) ? ms : 0));
    const heldMs = total(live, ({ row_id, held_ms, ms }) => (counts(row_id === row.id) ? held_ms - ms : 0));
    return { spent: use(0, spentMs), held: use(1, heldMs) };
  };
  return { row: within('row'), migration: within('migration') };
}
