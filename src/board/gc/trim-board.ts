import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import type { Database } from '../tables.ts';
import { boardTime } from '../traits.ts';
import { livingLeases } from './living-leases.ts';
import { dropLogs, findOldLogs, REMOVED_LOG } from './old-logs.ts';
import { findUnnamed, removeAttachments } from './unnamed-attachments.ts';

export interface BoardTrim {
  /** The finished rows whose logs went. */
  rows: number;
  attachments: number;
  transcripts: number;
  bytes: number;
  /** Stages were at work, so recent attachments stayed. */
  inUse: boolean;
}

const DAY_MS = 24 * 3600_000;
/** No stage takes this long between attaching something and writing the cell that names it. */
export const GRACE_DAYS = 7;

/** Removes the logs of rows that finished over `days` ago, and then every attachment that nothing names. */
export async function trimBoard(
  db: Database,
  { days, dryRun }: { days: number; dryRun?: boolean },
): Promise<BoardTrim> {
  // The time is read first: a stage that takes a row after the look at the leases attaches later than this.
  const { start } = await db.selectNoFrom(sql<string>`${boardTime(db)}`.as('start')).executeTakeFirstOrThrow();
  const ago = (count: number): string => new Date(Date.parse(start) - count * DAY_MS).toISOString();
  const held = (await livingLeases(db, { dryRun })).flatMap((name) => /^row:(\d+)$/.exec(name)?.[1] ?? []).map(Number);
  const old = await findOldLogs(db, ago(days), createHash('sha256').update(REMOVED_LOG).digest('hex'), held);
  const inUse = held.length > 0;
  const before = inUse ? ago(GRACE_DAYS) : start;

  if (!dryRun) await dropLogs(db, old.rows, ago(days));
  const unnamed = await findUnnamed(db, before, dryRun ? old.rows : []);
  const removed = dryRun ? unnamed : await removeAttachments(db, unnamed, before);
  const bytes = [...removed.values()].reduce((sum, size) => sum + size, old.transcriptBytes);
  return { rows: old.rows.length, attachments: removed.size, transcripts: old.transcripts, bytes, inUse };
}

/** Gives a SQLite file's free pages back to the disk. It rewrites the file under the write lock, so no run may be waiting. */
export async function shrinkFile(db: Database): Promise<boolean> {
  if (await db.selectFrom('leases').select('name').limit(1).executeTakeFirst()) return false;
  await sql`vacuum`.execute(db);
  // A reader, such as an export, keeps the old pages in the file.
  const { rows } = await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db);
  return !rows[0]?.busy;
}
