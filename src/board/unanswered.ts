import type { Question } from '../model/outcome.ts';
import { FINISHED, type Patch, type Reason } from '../model/row.ts';
import { OWN_CELLS } from './steering.ts';
import type { StoredRow } from './stored-row.ts';
import type { Database } from './tables.ts';

type Unasked = Reason['unasked'];

const isAdded = (name: string): boolean => name !== 'status' && !OWN_CELLS.includes(name);

/** For the reason of a row whose stage asks a question, and writes these cells with it. */
export function unaskedOf(
  { row, verdicts }: StoredRow,
  { question, cells }: { question: Question; cells: Patch },
): Unasked {
  // A verdict that came back would no longer lapse with its commit.
  const before = (name: string): unknown => (verdicts.includes(name) ? null : (row[name] ?? null));
  const names = Object.keys(cells).filter(isAdded);
  if (names.length === 0) return undefined;
  return {
    cells: Object.fromEntries(names.map((name) => [name, before(name)])),
    // The stage must then see the row again, to refuse it or to write that status.
    evenIfApproved: question.waivable === false || cells.status !== undefined || undefined,
  };
}

/**
 * A stage knows by its cells that it has seen a row. If they outlived a question that nobody approved, a retry or a
 * moved base would take the row past it. A row that has ended keeps them until it goes on.
 */
export async function unanswered(
  transaction: Database,
  { row, setByPerson }: StoredRow,
  patch: Patch,
): Promise<{ reason: Patch['reason']; undone: Patch }> {
  const { status, reason, approved } = patch;
  const question = row.reason?.question;
  const unasked = status && (row.reason?.unasked ?? (question && (await unaskedByEvent(transaction, row.id))));
  if (!unasked || (question && approved?.includes(question) && !unasked.evenIfApproved)) return { reason, undone: {} };
  if (FINISHED.includes(status)) return { reason: reason && { ...reason, unasked }, undone: {} };
  const own = Object.entries(unasked.cells).filter(
    ([name]) => !setByPerson.includes(name) && patch[name] === undefined,
  );
  return { reason, undone: Object.fromEntries(own) };
}

/** The reasons on older boards lack it. */
async function unaskedByEvent(db: Database, id: number): Promise<Unasked> {
  const asks = db.selectFrom('events').select('detail').where('row_id', '=', id).where('action', '=', 'ask');
  const latest = await asks.orderBy('id', 'desc').limit(1).executeTakeFirst();
  const names: string[] = JSON.parse(latest?.detail ?? '{}').cells ?? [];
  const cleared = names.filter(isAdded).map((name) => [name, null]);
  return cleared.length > 0 ? { cells: Object.fromEntries(cleared) } : undefined;
}
