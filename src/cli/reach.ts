import type { Board } from '../board/board.ts';
import type { Scope } from '../board/scope.ts';
import { TICKET_ORIGIN } from '../fleet/linear/origin.ts';
import { DroverError } from '../model/errors.ts';
import { enrol } from './enrol.ts';
import type { LoadedMigration } from './load-migration.ts';
import { type ResolvedTargets, resolveTargets, type Target } from './targets/index.ts';
import { readTerms } from './terms.ts';

export interface Errand extends LoadedMigration, ResolvedTargets {
  /** Works on these rows alone, and leaves the board's record of the definition as it is. */
  only?: readonly number[];
  /** Works on every row of the migration, whichever targets are named. */
  whole?: boolean;
  /** Only this process has its definition, so nothing is asked of workers. */
  here?: boolean;
}

interface Reach {
  /** The targets that have a row, or are about to. */
  involved: { target: string }[];
  /** Those that a ticket may give one. */
  allowed: Target[];
}

/** Every repository that a run can come to touch, so that its sandbox and forges are settled before any row moves. */
export async function reachOf(board: Board, { migration, targets, dir, only, whole }: Errand): Promise<Reach> {
  const { name, linear } = migration;
  const named = new Set(targets.map(({ target }) => target));
  const covered = (await board.list({ migration: name, ids: only })).filter(
    ({ row, origin }) => !named.has(row.target) && (whole || named.size === 0 || (linear && origin === TICKET_ORIGIN)),
  );
  const involved = [...targets, ...covered.map(({ row }) => row)];
  const allowed = linear && !only ? (await resolveTargets(linear.repositories, dir)).targets : [];
  if (involved.length + allowed.length > 0) return { involved, allowed };
  const advice = whole
    ? "Name them in the migration's `targets`, or first give it some with: drover run"
    : 'Name paths, git URLs, github:org/glob or an @file.';
  throw new DroverError('usage', `${name} has no targets yet.`, advice);
}

export const givesOrder = ({ listen }: Board, { only, here }: Errand): boolean => Boolean(listen && !only && !here);

/** Records the definition, gives each target its row, and says which rows the run works on. `terms` are for workers. */
export async function takeScope(board: Board, errand: Errand, terms: string): Promise<Scope> {
  const { migration, record, only, whole } = errand;
  const { origins, addRows } = await enrol(board, migration.name, errand);
  const named = whole || !origins ? undefined : [...origins, ...(migration.linear ? [TICKET_ORIGIN] : [])];
  const scope = { migration: migration.name, ids: only, origins: named };
  const orders = givesOrder(board, errand);
  // Workers take a row as soon as it is there, which must not be on an earlier run's terms.
  if (orders) await board.orders.withdraw(scope, terms);
  if (!only) await board.register(record);
  await addRows();
  if (orders) await board.orders.give(scope, terms, (other) => readTerms(other).hash !== record.hash);
  return scope;
}
