import { type SelectQueryBuilder, sql } from 'kysely';
import { FINISHED } from '../../model/row.ts';
import type { TranscriptEntry } from '../../model/spend.ts';
import { Board } from '../board.ts';
import { isLeased } from '../leases.ts';
import { inBatches } from '../snapshot.ts';
import type { Database, Tables } from '../tables.ts';
import { listOf } from '../traits.ts';
import { appendEvent } from '../write-row.ts';

/** The cells that hold gates' logs. A finished row reads them no more, and one that starts again clears them. */
export const LOGGING_CELLS = ['baseline', 'evidence', 'checks'];
/** In those cells: a gate's output, and the baseline's attempts, which name more of it. */
export const LOG_ID = /(?<="(?:log|runs)":")[\da-f]{64}(?=")/g;

/** Cells name this in place of what is gone, so no reader meets a missing attachment. It parses as no baseline. */
export const REMOVED_LOG = 'This log was removed by drover gc.\n';
const REMOVED_TRANSCRIPT = JSON.stringify({
  type: 'removed',
  text: 'This transcript was removed by drover gc.',
} satisfies TranscriptEntry);

interface OldLogs {
  rows: number[];
  transcripts: number;
  transcriptBytes: number;
}

/** The finished rows that nothing has happened to since `before`, that are not `held`, and that still have logs. */
export async function findOldLogs(
  db: Database,
  before: string,
  notice: string,
  held: readonly number[],
): Promise<OldLogs> {
  const old: OldLogs = { rows: [], transcripts: 0, transcriptBytes: 0 };
  const resting = await restingRows(db, before).orderBy('id').execute();
  for await (const ids of inBatches(resting.map(({ id }) => id).filter((id) => !held.includes(id)))) {
    const runs = await transcriptsOf(db, ids).execute();
    const logged = await db
      .selectFrom('cells')
      .select('row_id')
      .where('row_id', 'in', listOf(db, ids))
      .where('name', 'in', LOGGING_CELLS)
      .where(sql<boolean>`replace(value, ${`"log":"${notice}"`}, '') like '%"log":"%'`)
      .execute();
    old.rows.push(...new Set([...logged, ...runs].map(({ row_id }) => row_id)));
    old.transcripts += runs.length;
    old.transcriptBytes += runs.reduce((sum, { bytes }) => sum + Number(bytes), 0);
  }
  return old;
}

/** Each row is looked at again under its lock, as a person may have retried it since. */
export async function dropLogs(db: Database, ids: readonly number[], before: string): Promise<void> {
  for (const id of ids) {
    await db.transaction().execute(async (transaction) => {
      await transaction.updateTable('rows').set({ revision: sql`revision` }).where('id', '=', id).execute();
      if (!(await restingRows(transaction, before).where('id', '=', id).executeTakeFirst())) return;
      if (await isLeased(transaction, `row:${id}`)) return;
      const notice = await new Board(transaction).attach(REMOVED_LOG);
      const cells = transaction.selectFrom('cells').select(['name', 'value']).where('row_id', '=', id);
      for (const { name, value } of await cells.where('name', 'in', LOGGING_CELLS).execute()) {
        const cell = transaction.updateTable('cells').where('row_id', '=', id).where('name', '=', name);
        await cell.set({ value: value.replace(LOG_ID, notice) }).execute();
      }
      for (const { run_id } of await transcriptsOf(transaction, [id]).execute()) {
        await transaction.deleteFrom('transcripts').where('run_id', '=', run_id).execute();
        await transaction.insertInto('transcripts').values({ run_id, entry: REMOVED_TRANSCRIPT }).execute();
      }
      await appendEvent(transaction, id, 'gc', 'gc', { why: 'Its logs and transcripts were removed.' });
    });
  }
}

/** A merged row that is being watched, or taken back, is not at rest. */
function restingRows(db: Database, before: string): SelectQueryBuilder<Tables, 'rows', { id: number }> {
  const isTroubled = sql`name = 'revertOrder' or name = 'health' and value in ('"watching"', '"anomaly"')`;
  return db
    .selectFrom('rows')
    .select('id')
    .where('status', 'in', FINISHED)
    .where(sql<boolean>`not exists (select 1 from events where row_id = "rows".id and at >= ${before})`)
    .where(
      sql<boolean>`(status <> 'merged' or not exists (select 1 from cells where row_id = "rows".id and (${isTroubled})))`,
    );
}

function transcriptsOf(
  db: Database,
  rows: readonly number[],
): SelectQueryBuilder<Tables, 'transcripts' | 'runs', { row_id: number; run_id: number; bytes: number | string }> {
  return db
    .selectFrom('transcripts')
    .innerJoin('runs', 'runs.id', 'transcripts.run_id')
    .select(['row_id', 'run_id', sql<number | string>`sum(octet_length(entry))`.as('bytes')])
    .where('row_id', 'in', listOf(db, rows))
    .where('entry', '<>', REMOVED_TRANSCRIPT)
    .groupBy(['row_id', 'run_id']);
}
