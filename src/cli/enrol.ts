import type { Board } from '../board/board.ts';
import { identityOf, type ResolvedTargets } from './targets/index.ts';

interface Enrolment {
  /** Of the rows that the run works on. Nothing where it names no target. */
  origins?: string[];
  /** Gives each target its row. */
  addRows(): Promise<void>;
}

/** A repository keeps its row under any of its names. */
export async function enrol(
  board: Board,
  migration: string,
  { targets, archived = [] }: ResolvedTargets,
): Promise<Enrolment> {
  if (targets.length === 0) return { addRows: async () => {} };
  const known = new Map((await board.list({ migration })).map(({ origin }) => [identityOf(origin), origin]));
  const originOf = (target: string): string => known.get(identityOf(target)) ?? target;
  return {
    // A row that was left as it is would hold its wave, and its place among the open ones, for good.
    origins: [
      ...archived.flatMap((target) => known.get(identityOf(target)) ?? []),
      ...targets.map(({ target }) => originOf(target)),
    ],
    async addRows() {
      const ids = new Map<string, number>();
      for (const { target, waitsFor } of targets) {
        const awaited = waitsFor.flatMap((name) => ids.get(name) ?? []);
        ids.set(target, await board.addRow(migration, { target: originOf(target), waitsFor: awaited }, 'run'));
      }
    },
  };
}
