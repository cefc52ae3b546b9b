import { isDeepStrictEqual } from 'node:util';
import { PLACED, type PlacedRow, UNPLANNED } from '../model/plan.ts';
import type { Patch, Row } from '../model/row.ts';
import { insertRow } from './insert-row.ts';
import { readRows } from './read-rows.ts';
import { rowsIn } from './scope.ts';
import { lockRow, type StoredRow } from './stored-row.ts';
import type { Database } from './tables.ts';
import { writeRow } from './write-row.ts';

export interface Placement {
  migration: string;
  actor: string;
  origin: string;
  rows: readonly PlacedRow[];
}

/** Between these, other stages renew their leases. */
const BATCH = 200;

const nameOf = ({ target, key }: Pick<Row, 'target' | 'key'>): string => `${target}\0${key}`;
const isPlans = ({ status, reason }: Row): boolean => status === 'blocked' || reason?.code === UNPLANNED;

/** Makes the board agree with a plan, and writes only what differs. */
export async function placeRows(db: Database, { migration, actor, origin, rows }: Placement): Promise<void> {
  const records = await rowsIn(db, { migration }).select(['id', 'target', 'key']).execute();
  const ids = new Map(records.map((record) => [nameOf(record), record.id]));

  for (let start = 0; start < rows.length; start += BATCH) {
    const batch = rows.slice(start, start + BATCH);
    await db.transaction().execute(async (transaction) => {
      const present = batch.flatMap((row) => ids.get(nameOf(row)) ?? []);
      const known = new Map((await readRows(transaction, present)).map((stored) => [stored.row.id, stored]));
      const links = await transaction
        .selectFrom('dependencies')
        .selectAll()
        .where('row_id', 'in', [0, ...present])
        .execute();
      for (const placed of batch) {
        const waitsFor = [...new Set(placed.waitsFor?.flatMap((row) => ids.get(nameOf(row)) ?? []))];
        const stored = known.get(ids.get(nameOf(placed)) ?? 0);
        if (stored) {
          const linked = links.filter((link) => link.row_id === stored.row.id).map((link) => link.waits_for);
          if (isPlans(stored.row))
            await update(transaction, stored, placed, actor, placed.waitsFor ? [linked, waitsFor] : [[], []]);
        } else if (placed.state !== 'dropped') {
          const { status, reason } = standingOf(placed);
          const added = {
            migration,
            actor,
            origin,
            status,
            cells: { ...placed.cells, [PLACED]: true, ...(reason && { status, reason }) },
          };
          ids.set(nameOf(placed), await insertRow(transaction, { ...placed, waitsFor }, added));
        }
      }
    });
    await new Promise(setImmediate);
  }
}

function standingOf({ state, why = '' }: PlacedRow): Pick<Row, 'status' | 'reason'> {
  if (state === 'free') return { status: 'queued' };
  if (state === 'held') return { status: 'blocked', reason: { code: 'planned', message: why } };
  return { status: 'skipped', reason: { code: UNPLANNED, message: why, resumeAt: 'blocked' } };
}

async function update(
  transaction: Database,
  { row, setByPerson }: StoredRow,
  placed: PlacedRow,
  actor: string,
  [linked, wanted]: [number[], number[]],
): Promise<void> {
  const standing = standingOf(placed);
  const moves = row.status !== standing.status || row.reason?.message !== standing.reason?.message;
  const cells = Object.entries(placed.cells ?? {}).filter(
    ([name, value]) =>
      value !== undefined && !setByPerson.includes(name) && !isDeepStrictEqual(row[name] ?? null, value),
  );
  const [gone, added] = [linked.filter((id) => !wanted.includes(id)), wanted.filter((id) => !linked.includes(id))];
  if (!moves && cells.length + gone.length + added.length === 0) return;
  const locked = await lockRow(transaction, row.id);
  if (!isPlans(locked.row)) return;
  if (gone.length > 0)
    await transaction.deleteFrom('dependencies').where('row_id', '=', row.id).where('waits_for', 'in', gone).execute();
  for (const id of added)
    await transaction.insertInto('dependencies').values({ row_id: row.id, waits_for: id }).execute();
  const patch: Patch = { ...Object.fromEntries(cells), ...(moves && standing) };
  await writeRow(transaction, locked, { actor, patch, action: 'write' });
}
