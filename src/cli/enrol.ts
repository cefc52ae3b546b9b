import type { Board } from '../board/board.ts';
import type { Scope } from '../board/queue.ts';
import { identityOf, type ResolvedTargets } from './targets/index.ts';

/** Gives each target its row, and says which rows the run works on. A repository keeps its row under any of its names. */
export async function enrol(
  board: Board,
  migration: string,
  { targets, archived = [] }: ResolvedTargets,
): Promise<Scope> {
  if (targets.length === 0) return { migration };
  const known = new Map((await board.list({ migration })).map(({ origin }) => [identityOf(origin), origin]));
  const ids = new Map<string, number>();
  // A row that was left as it is would hold its wave, and its place among the open ones, for good.
  const origins = archived.flatMap((target) => known.get(identityOf(target)) ?? []);
  for (const { target, waitsFor } of targets) {
    const origin = known.get(identityOf(target)) ?? target;
    const awaited = waitsFor.flatMap((name) => ids.get(name) ?? []);
    ids.set(target, await board.addRow(migration, { target: origin, waitsFor: awaited }, 'run'));
    origins.push(origin);
  }
  return { migration, origins };
}
