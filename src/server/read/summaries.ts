import { versionOf } from '../../board/seen.ts';
import { commandsFor } from '../../board/steering.ts';
import type { StoredRow } from '../../board/stored-row.ts';
import type { Bearer } from '../../board/tokens.ts';
import { titleOf } from '../../model/plan.ts';
import { ownersOf, repositoryName } from '../../model/row.ts';
import { causeOf, type Entry, openCellsOf } from '../catalogue/entry.ts';
import type { Desk } from '../context.ts';
import type { RowFilter, RowSummary } from '../shapes/rows.ts';

export function summaryOf({ catalogue, secrets: { mask } }: Desk, stored: StoredRow): RowSummary {
  const { row } = stored;
  const { id, migration, target, key, kind, status, reason, pr } = row;
  return {
    ...{ id, migration, target, key, kind, status, name: repositoryName(target), version: versionOf(stored) },
    reason: reason ? { code: reason.code, message: mask(reason.message), next: reason.next } : null,
    title: titleOf(row) ?? null,
    cause: status === 'stuck' ? mask(causeOf(row)) : null,
    waits: Object.entries(stored.waits).flatMap(([stage, { why }]) => (why ? { stage, why: mask(why) } : [])),
    ...{ risk: row.risk ?? null, owners: ownersOf(row), branch: row.branch ?? null, costUsd: row.costUsd ?? 0 },
    pullRequest: pr?.number ? { number: pr.number, url: pr.address } : null,
    cells: openCellsOf(row),
    commands: commandsFor(row),
    changedAt: new Date(catalogue.entry(id)?.changedAt ?? Date.now()).toISOString(),
  };
}

/** Read from the board itself, in the order given. */
export async function summariesOf(desk: Desk, ids: readonly number[]): Promise<RowSummary[]> {
  const byId = new Map((await desk.board.rows(ids)).map((stored) => [stored.row.id, summaryOf(desk, stored)]));
  return ids.flatMap((id) => byId.get(id) ?? []);
}

/** The rows that a filter finds, or a stretch of them. */
export async function findRows(
  { catalogue }: Desk,
  query: RowFilter & { offset?: number; limit?: number },
  bearer: Bearer,
): Promise<{ total: number; entries: Entry[]; asOf: number }> {
  const { sort, order, mine, offset = 0, limit = Infinity, ...filter } = query;
  await catalogue.refresh();
  const all = catalogue.matching(
    { ...filter, mine: mine === 'true' ? [bearer.name, ...bearer.owners] : undefined },
    sort,
  );
  const [total, asOf] = [all.length, catalogue.moment];
  if (order === 'asc') return { total, asOf, entries: all.slice(offset, offset + limit) };
  const end = Math.max(total - offset, 0);
  return { total, asOf, entries: all.slice(Math.max(end - limit, 0), end).reverse() };
}
