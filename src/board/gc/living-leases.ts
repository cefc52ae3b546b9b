import { sql } from 'kysely';
import { isDead, isElsewhere } from '../holder.ts';
import { releaseLease } from '../leases.ts';
import type { Database } from '../tables.ts';
import { boardTime } from '../traits.ts';

/**
 * The names of the leases whose holders may still write. The others are freed, which fences their holders.
 * A process that lives on this machine keeps one that ran out, as in a laptop's sleep: `gc` has no use for its row.
 */
export async function livingLeases(db: Database, { dryRun }: { dryRun?: boolean }): Promise<string[]> {
  const isOver = sql<boolean>`expires_at < ${boardTime(db)}`;
  const leases = db.selectFrom('leases').select(['name', 'token', 'holder', isOver.as('over')]);
  const living: string[] = [];
  for (const { name, token, holder, over } of await leases.execute()) {
    if (isDead(holder)) {
      if (!dryRun) await releaseLease(db, { name, token });
    } else if (over && isElsewhere(holder)) {
      const unlessRenewed = db.deleteFrom('leases').where('name', '=', name).where('token', '=', token).where(isOver);
      if (!dryRun && !(await unlessRenewed.returning('name').executeTakeFirst())) living.push(name);
    } else living.push(name);
  }
  return living;
}
