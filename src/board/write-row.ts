import { sql } from 'kysely';
import { PLANS_CELL } from '../model/plan.ts';
import { type Patch, VERDICT_CELLS } from '../model/row.ts';
import { readRow, type StoredRow, type Waits } from './stored-row.ts';
import { AWAKE, type Database, now } from './tables.ts';
import { traitsOf } from './traits.ts';
import { unanswered } from './unanswered.ts';

interface Write {
  /** A stage's or a person's name. */
  actor: string;
  action: string;
  patch: Patch;
  byPerson?: boolean;
  /** Cells beyond the built-in verdicts that lapse with the head. */
  verdicts?: readonly string[];
  why?: string;
}

/** Unscored rows go after risk 2 and before risk 3, so that rows which need a person never hold up those that do not. */
export const UNSCORED_PRIORITY = 25;

/** What a row that starts again must not carry over. */
const STALE_WHEN_QUEUED = ['base', 'baseline', 'eyesight', 'change'];

/** A person's command writes these, and the stages go on from there. */
const SHARED_WITH_STAGES = ['pr', 'revertOrder'];

/** The only way in which a row changes: its cells, the verdicts that lapse, and the event, in the caller's transaction. */
export async function writeRow(transaction: Database, stored: StoredRow, write: Write): Promise<StoredRow> {
  const { id, status: from } = stored.row;
  const { reason, undone } = await unanswered(transaction, stored, write.patch);
  const { status = from, reason: _, ...cells } = { ...write.patch, ...undone };
  const restarts = write.patch.status === 'queued';
  const subject = restarts ? null : subjectAfter(stored, cells);
  const ofRow = transaction.deleteFrom('cells').where('row_id', '=', id);
  if (restarts) await ofRow.where('name', 'in', STALE_WHEN_QUEUED).execute();
  const rebased = cells.base && stored.row.base && cells.base.commit !== stored.row.base.commit;
  const lapses = subject !== stored.subject || rebased;
  const lapsed = lapses ? await ofRow.where('holds_for', 'is not', null).returning('name').execute() : [];

  const kept = stored.setByPerson.filter((name) => !write.byPerson && !lapsed.some((cell) => cell.name === name));
  const written = Object.entries(cells).filter(([name, value]) => value !== undefined && !kept.includes(name));
  for (const [name, value] of written) {
    await ofRow.where('name', '=', name).execute();
    if (value === null) continue;
    const isVerdict = VERDICT_CELLS.includes(name) || write.verdicts?.includes(name);
    await transaction
      .insertInto('cells')
      .values({
        ...{ row_id: id, name, value: JSON.stringify(value) },
        ...{
          set_by_person: write.byPerson && !SHARED_WITH_STAGES.includes(name) && !(name in undone) ? 1 : 0,
          holds_for: isVerdict ? subject : null,
        },
      })
      .execute();
  }

  const moved = status !== from || lapses || restarts;
  const waits = moved || write.byPerson ? {} : withoutLaters(stored.waits);
  const riskValue = transaction.selectFrom('cells').select('value').where('row_id', '=', id).where('name', '=', 'risk');
  await transaction
    .updateTable('rows')
    .set({
      ...(write.patch.status ? { status, reason: reason ? JSON.stringify(reason) : null } : {}),
      subject,
      priority: sql`coalesce(cast(${riskValue} as integer) * 10, ${UNSCORED_PRIORITY})`,
      waits: JSON.stringify(waits),
      wake_at: AWAKE,
      revision: sql`revision + 1`,
    })
    .where('id', '=', id)
    .execute();
  if (status !== from) await wakeDependents(transaction, id);
  await traitsOf(transaction).ring?.(transaction, id);
  const named = written.map(([name]) => name).filter((name) => !name.startsWith(PLANS_CELL));
  await appendEvent(transaction, id, write.actor, write.action, {
    ...(status !== from ? { from, to: status } : {}),
    ...(named.length > 0 ? { cells: named } : {}),
    why: write.why ?? (reason && `${reason.code}: ${reason.message}`),
  });
  return readRow(transaction, id);
}

/** The commit that verdicts are about once these cells are written. */
export function subjectAfter(stored: StoredRow, cells: Patch): string | null {
  return cells.change?.head ?? cells.head ?? stored.subject;
}

export interface EventDetail {
  from?: string;
  to?: string;
  cells?: string[];
  why?: string;
}

export async function appendEvent(
  transaction: Database,
  rowId: number,
  actor: string,
  action: string,
  detail: EventDetail,
): Promise<void> {
  await transaction
    .insertInto('events')
    .values({ row_id: rowId, at: now(), actor, action, detail: JSON.stringify(detail) })
    .execute();
}

/** What a stage waits for may be the cell that another has just written. */
function withoutLaters(waits: Waits): Waits {
  return Object.fromEntries(Object.entries(waits).filter(([, wait]) => wait.kind !== 'later'));
}

async function wakeDependents(transaction: Database, id: number): Promise<void> {
  await transaction
    .updateTable('rows')
    .set({ waits: '{}', wake_at: AWAKE, revision: sql`revision + 1` })
    .where('id', 'in', transaction.selectFrom('dependencies').select('row_id').where('waits_for', '=', id))
    .where('status', '=', 'blocked')
    .execute();
}
