import { type SelectQueryBuilder, sql } from 'kysely';
import type { Status } from '../model/row.ts';
import type { Database, Tables } from './tables.ts';
import { listOf } from './traits.ts';

/** The rows of one run: those that came from its targets, or all of the migration's when it names none. */
export interface Scope {
  migration: string;
  origins?: readonly string[];
  /** Narrows it to these rows. */
  ids?: readonly number[];
  /** Narrows it to rows with these, so that loops with different stages can share a migration. */
  statuses?: readonly Status[];
}

export function rowsIn(
  db: Database,
  { migration, origins, ids, statuses }: Scope,
): SelectQueryBuilder<Tables, 'rows', object> {
  // SQLite would read the whole migration by its index, rather than a few rows by their ids.
  const all = db.selectFrom('rows').where(ids ? sql`migration || ''` : 'migration', '=', migration);
  const rows = statuses ? all.where('status', 'in', statuses) : all;
  if ((ids ?? origins)?.length === 0) return rows.where(sql<boolean>`1 = 0`);
  if (ids) return rows.where('id', 'in', listOf(db, ids));
  return origins ? rows.where('origin', 'in', listOf(db, origins)) : rows;
}
