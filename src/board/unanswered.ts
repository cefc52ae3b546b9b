import { FINISHED, type Patch, type Row } from '../model/row.ts';
import { OWN_CELLS } from './steering.ts';
import type { StoredRow } from './stored-row.ts';

/** For the reason of a row whose stage asks a question, and writes these cells with it. */
export function valuesBefore(cells: Patch, row: Row): Record<string, unknown> | undefined {
  const names = Object.keys(cells).filter((name) => name !== 'status' && !OWN_CELLS.includes(name));
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, row[name] ?? null])) : undefined;
}

/**
 * A stage knows by its cells that it has seen a row. If they outlived a question that nobody approved, a retry or a
 * moved base would take the row past it. A row that has ended keeps them until it goes on.
 */
export function unanswered({ row, setByPerson }: StoredRow, patch: Patch): { reason: Patch['reason']; undone: Patch } {
  const { unasked, question } = row.reason ?? {};
  const { status, reason, approved } = patch;
  if (!unasked || !status || (question && approved?.includes(question))) return { reason, undone: {} };
  if (FINISHED.includes(status)) return { reason: reason && { ...reason, unasked }, undone: {} };
  const own = Object.entries(unasked).filter(([name]) => !setByPerson.includes(name) && patch[name] === undefined);
  return { reason, undone: Object.fromEntries(own) };
}
