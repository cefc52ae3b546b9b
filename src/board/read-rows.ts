import { sql } from 'kysely';
import { assemble, type StoredRow } from './stored-row.ts';
import type { Database } from './tables.ts';

const NOTE = '{"cells":["note"]%';

/** What a row's events add up to. */
export interface History {
  addedAt: string;
  changedAt: string;
  /** When it came to its present status. */
  movedAt: string;
  /** A person had a hand in its coming to that status. A note is none. */
  steered: boolean;
}

/** Listings leave these out, so that thousands of rows stay cheap. */
const LARGE_CELLS = ['base', 'baseline', 'eyesight', 'change', 'evidence', 'handOver', 'checks', 'riskReasons'];
/** An added stage may keep megabytes in a cell. */
const MAX_LISTED_LENGTH = 4096;
const BATCH = 500;

/** These rows with every small cell, people's and added stages' too, in the order of their ids. */
export function readRows(db: Database, ids: readonly number[], longest = MAX_LISTED_LENGTH): Promise<StoredRow[]> {
  return inBatches(ids, async (batch) => {
    const records = await db.selectFrom('rows').selectAll().where('id', 'in', batch).orderBy('id').execute();
    const cells = await db
      .selectFrom('cells')
      .selectAll()
      .where('row_id', 'in', batch)
      .where('name', 'not in', LARGE_CELLS)
      .where(sql<boolean>`(set_by_person > 0 or length(value) <= ${sql.lit(longest)})`)
      .execute();
    const byRow = new Map<number, typeof cells>(batch.map((id) => [id, []]));
    for (const cell of cells) byRow.get(cell.row_id)?.push(cell);
    return records.map((record) => assemble(record, byRow.get(record.id) ?? []));
  });
}

export async function readHistories(db: Database, ids: readonly number[]): Promise<Map<number, History>> {
  const sums = await inBatches(ids, (batch) =>
    db
      .selectFrom('events')
      .select(['row_id', sql<string>`min(at)`.as('addedAt'), sql<string>`max(at)`.as('changedAt')])
      .select(sql<string | null>`max(case when detail like '{"from":%' then at end)`.as('movedAt'))
      .select(sql<number | null>`max(case when detail like '{"from":%' then id end)`.as('lastMove'))
      .select(
        sql<number | null>`min(case when actor like 'person:%' and detail not like ${NOTE} then id end)`.as(
          'firstHand',
        ),
      )
      .where('row_id', 'in', batch)
      .groupBy('row_id')
      .execute(),
  );
  return new Map(
    sums.map(({ row_id, addedAt, changedAt, movedAt, lastMove, firstHand }) => [
      row_id,
      { addedAt, changedAt, movedAt: movedAt ?? addedAt, steered: Number(firstHand ?? Infinity) <= Number(lastMove) },
    ]),
  );
}

async function inBatches<Item>(ids: readonly number[], read: (batch: number[]) => Promise<Item[]>): Promise<Item[]> {
  const sorted = ids.toSorted((a, b) => a - b);
  const items: Item[] = [];
  for (let start = 0; start < sorted.length; start += BATCH)
    items.push(...(await read(sorted.slice(start, start + BATCH))));
  return items;
}
