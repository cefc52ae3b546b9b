import type { Board } from '../board/board.ts';
import type { Scope } from '../board/scope.ts';
import { follow } from '../fleet/follow.ts';
import { secretsIn } from '../integrations/secrets.ts';
import { defineMigration } from '../migration/definition.ts';
import { DroverError } from '../model/errors.ts';
import { openCompanions } from './companions.ts';
import { withHabitFlags } from './habit-flags.ts';
import { openHosts, placeTargets } from './hosts.ts';
import { refuseToDropGuards } from './load-migration.ts';
import { moveRows, type Run } from './move-rows.ts';
import { reachOf, takeScope } from './reach.ts';
import { termsOf } from './terms.ts';
import type { Progress } from './views/progress.ts';

export function needPostgres(board: Board, what: string): void {
  if (!board.listen) throw new DroverError('usage', `${what} needs a board on PostgreSQL.`, 'Set DROVER_DATABASE_URL.');
}

/** Leaves the rows to workers where there are any, and else moves them here. */
export async function moveOrDelegate(
  board: Board,
  run: Run,
  progress: Progress,
  signal: AbortSignal,
): Promise<{ scope: Scope; isDelegated: boolean }> {
  const { workers, detach } = run.flags;
  if (workers || detach) needPostgres(board, detach ? '--detach' : '--workers');
  const isDelegated =
    !run.only &&
    !run.here &&
    Boolean(workers || detach || (await board.roster.workers()).some(({ state }) => state === 'ready'));
  return { isDelegated, scope: await (isDelegated ? delegate : moveRows)(board, run, progress, signal) };
}

async function delegate(board: Board, run: Run, progress: Progress, signal: AbortSignal): Promise<Scope> {
  const { record, notes, flags } = run;
  const { dryRun = false, watch = false } = flags;
  const { name } = defineMigration(withHabitFlags(run.migration, flags));
  const { involved, allowed } = await reachOf(board, run);
  await refuseToDropGuards(board, record);
  for (const note of notes) progress.note(note);
  // Remembered before any row exists, so that no worker takes one for a plain remote.
  const hosts = openHosts(signal);
  await (await placeTargets(hosts, board, name, [...involved, ...allowed])).remember();
  const terms = termsOf(record, flags);
  const scope = await takeScope(board, run, terms);
  if (run.migration.linear && !watch) {
    // Without `--watch`, tickets become rows when somebody runs the migration, and not whenever a worker starts.
    const { env } = process;
    const needs = { board, hosts, allowed, env, dryRun, watch, note: progress.note, mask: secretsIn(env, []).mask };
    const [intake] = await openCompanions({ ...needs, migration: { ...run.migration, monday: undefined } });
    await intake?.turn('first', signal);
  }
  await board.queue(scope, []).wakeAll({ recheck: !dryRun });
  if (!flags.detach) await follow({ board, scope, terms, watch, signal, observer: progress });
  return scope;
}
