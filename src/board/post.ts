import { type Expression, type RawBuilder, sql } from 'kysely';
import type { Database } from './tables.ts';

/** A process's place under one order. It gets only that order's rows, and none that it has declined. */
export interface Post {
  worker: string;
  /** As the order has them stored. */
  terms: string;
  hash: string;
}

/** For a query on `rows`: the terms of a row's order, if it has one. */
export function termsOfRow(): RawBuilder<string | null> {
  const termsOf = (origin: Expression<string>): Expression<string> =>
    sql`(select terms from orders where orders.migration = "rows".migration and orders.origin = ${origin})`;
  return sql`coalesce(${termsOf(sql.ref('rows.origin'))}, ${termsOf(sql.lit(''))})`;
}

export function isOrderedBy({ terms }: Post): RawBuilder<boolean> {
  // PostgreSQL expects a bare `=` to pass one row in 200, and would plan for reading far more than it does.
  return sql`case when ${termsOfRow()} = ${terms} then true else false end`;
}

/** Whether the row is still to be moved on these terms, and by this definition. */
export async function stands(db: Database, post: Post, row: number): Promise<boolean> {
  const found = await db
    .selectFrom('rows')
    .innerJoin('migrations', 'migrations.name', 'rows.migration')
    .select('rows.id')
    .where('rows.id', '=', row)
    .where('migrations.hash', '=', post.hash)
    .where(isOrderedBy(post))
    .executeTakeFirst();
  return found !== undefined;
}
