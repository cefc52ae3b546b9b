import { randomUUID } from 'node:crypto';
import { type Expression, sql } from 'kysely';
import { isDead, thisProcess } from './holder.ts';
import type { Database } from './tables.ts';
import { boardTime, traitsOf } from './traits.ts';

export interface Lease {
  name: string;
  token: string;
}

export const expiry = (db: Database): Expression<string> => boardTime(db, traitsOf(db).leaseMs);

export async function takeLease(db: Database, name: string, holder = thisProcess()): Promise<Lease | undefined> {
  const token = randomUUID();
  // A statement whose answer was lost is sent again, and finds its own lease.
  return db
    .insertInto('leases')
    .values({ name, token, holder, expires_at: expiry(db) })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ token }).where('leases.token', '=', token))
    .returning(['name', 'token'])
    .executeTakeFirst();
}

/** `false` when the lease was lost. Inside a transaction it also keeps the lease from being reclaimed until the end. */
export async function renewLease(db: Database, { name, token }: Lease): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('leases')
    .set({ expires_at: expiry(db) })
    .where('name', '=', name)
    .where('token', '=', token)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

export const namedLease = (name: string): string => `named:${name}`;

export async function isLeased(db: Database, name: string): Promise<boolean> {
  return (await db.selectFrom('leases').select('name').where('name', '=', name).executeTakeFirst()) !== undefined;
}

/** What follows `prefix` in the names of the leases that living processes hold. */
export async function heldUnder(db: Database, prefix: string): Promise<string[]> {
  const leases = await db.selectFrom('leases').selectAll().where('expires_at', '>', boardTime(db)).execute();
  const held = leases.filter(({ name, holder }) => name.startsWith(prefix) && !isDead(holder));
  return held.map(({ name }) => name.slice(prefix.length));
}

export async function releaseLease(db: Database, { name, token }: Lease): Promise<void> {
  await db.deleteFrom('leases').where('name', '=', name).where('token', '=', token).execute();
}

/** For work that belongs to no row. Gives nothing, and does nothing, while somebody else holds the lease. */
export async function withLease<Result>(
  db: Database,
  name: string,
  work: (isHeld: () => Promise<boolean>) => Promise<Result>,
): Promise<Result | undefined> {
  await reclaimLeases(db);
  const lease = await takeLease(db, name);
  if (!lease) return undefined;
  const heartbeat = setInterval(() => renewLease(db, lease).catch(() => {}), traitsOf(db).leaseMs / 4);
  try {
    return await work(() => renewLease(db, lease));
  } finally {
    clearInterval(heartbeat);
    await releaseLease(db, lease);
  }
}

/** Frees the leases of dead local processes, and those that ran out. */
export async function reclaimLeases(db: Database): Promise<void> {
  const isOver = sql<boolean>`expires_at < ${boardTime(db)}`;
  const leases = await db
    .selectFrom('leases')
    .select(['name', 'token', 'holder', isOver.as('over')])
    .execute();
  // On a laptop this process's own outlast its sleep. On a server, one whose taking went unanswered must run out.
  const spared = traitsOf(db).engine === 'sqlite' ? thisProcess() : undefined;
  const dead = new Set([...new Set(leases.map(({ holder }) => holder))].filter(isDead));
  for (const { name, token, holder, over } of leases) {
    const lease = db.deleteFrom('leases').where('name', '=', name).where('token', '=', token);
    if (dead.has(holder)) await lease.execute();
    else if (over && holder !== spared) await lease.where(isOver).execute();
  }
}
