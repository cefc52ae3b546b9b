import { sql } from 'kysely';
import { batchesOf, inBatches, inSnapshot } from '../snapshot.ts';
import type { Database } from '../tables.ts';
import { listOf } from '../traits.ts';
import { LOG_ID, LOGGING_CELLS } from './old-logs.ts';

/** Any text may hold an id, as people's own stages keep them in cells and records of any shape. */
const ANY_ID = /(?<![\da-f])[\da-f]{64}(?![\da-f])/g;
/** In Drover's own cells, these name content that names nothing further, and need not be read. */
const LEAF_ID = /(?<="(?:log|bundle|diff|lock)":")[\da-f]{64}(?=")/g;
const OWN_CELLS = [...LOGGING_CELLS, 'change'];
const SLICE_BYTES = 16 * 1024 * 1024;
const ID_LENGTH = 64;

/** Sizes by id. */
type Sizes = Map<string, number>;

/**
 * The attachments from before `before` that nothing names: no cell, note, record or reason, and no attachment that
 * one of those names. The logs of the rows in `without` count as dropped.
 */
export function findUnnamed(db: Database, before: string, without: readonly number[] = []): Promise<Sizes> {
  const dropped = new Set(without);
  return inSnapshot(db, async (snapshot) => {
    const [sizes, unnamed, unread] = [new Map<string, number>(), new Map<string, number>(), new Set<string>()];
    const all = snapshot
      .selectFrom('attachments')
      .leftJoin('attached', 'attached.id', 'attachments.id')
      .select(['attachments.id', 'at', sql<number>`octet_length(content)`.as('bytes')]);
    for await (const batch of batchesOf(snapshot, all)) {
      for (const { id, at, bytes } of batch) {
        sizes.set(id, bytes);
        // A stage may be about to name a recent one, and with it all that it names.
        if (at !== null && at < before) unnamed.set(id, bytes);
        else unread.add(id);
      }
    }
    const leaves = new Set<string>();
    const keepIn = (text: string): void => {
      for (const [id] of text.matchAll(ANY_ID)) if (unnamed.delete(id)) unread.add(id);
    };

    const cells = snapshot.selectFrom('cells').select(['row_id', 'name', 'value']).orderBy('row_id').orderBy('name');
    for await (const batch of batchesOf(snapshot, cells, 'value')) {
      for (const { row_id, name, value } of batch) {
        const text = dropped.has(row_id) && LOGGING_CELLS.includes(name) ? value.replace(LOG_ID, '') : value;
        if (OWN_CELLS.includes(name)) for (const [id] of text.matchAll(LEAF_ID)) leaves.add(id);
        keepIn(text);
      }
    }
    for await (const text of otherTexts(snapshot)) keepIn(text);

    // A set's iterator also visits what is added on the way.
    for (const id of unread) {
      if (unnamed.size === 0) break;
      if (leaves.has(id) || (sizes.get(id) ?? 0) < ID_LENGTH) continue;
      const query = snapshot.selectFrom('attachments').select('content').where('id', '=', id);
      const { content } = await query.executeTakeFirstOrThrow();
      const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
      for (let start = 0; start < bytes.length; start += SLICE_BYTES)
        keepIn(bytes.toString('latin1', start, start + SLICE_BYTES + ID_LENGTH));
    }
    return unnamed;
  });
}

async function* otherTexts(snapshot: Database): AsyncGenerator<string> {
  const notes = snapshot.selectFrom('notes').select('value').orderBy('row_id').orderBy('name');
  const records = snapshot.selectFrom('records').select('value').orderBy('migration').orderBy('name');
  const reasons = snapshot.selectFrom('rows').select('reason').where('reason', 'is not', null);
  for await (const batch of batchesOf(snapshot, notes, 'value')) yield* batch.map(({ value }) => value);
  for await (const batch of batchesOf(snapshot, records, 'value')) yield* batch.map(({ value }) => value);
  for await (const batch of batchesOf(snapshot, reasons)) yield* batch.map(({ reason }) => reason ?? '');
}

/** Gives those that went. One that a stage has attached again since it was found has a later time, and stays. */
export async function removeAttachments(db: Database, found: Sizes, before: string): Promise<Sizes> {
  const removed: Sizes = new Map();
  for await (const batch of inBatches(found, ([, bytes]) => bytes)) {
    const gone = await db.transaction().execute(async (transaction) => {
      const stale = transaction.deleteFrom('attached').where(
        'id',
        'in',
        listOf(
          db,
          batch.map(([id]) => id),
        ),
      );
      const ids = (await stale.where('at', '<', before).returning('id').execute()).map(({ id }) => id);
      if (ids.length > 0) await transaction.deleteFrom('attachments').where('id', 'in', listOf(db, ids)).execute();
      return ids;
    });
    for (const id of gone) removed.set(id, found.get(id) ?? 0);
  }
  return removed;
}
