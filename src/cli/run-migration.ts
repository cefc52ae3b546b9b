import { availableParallelism, constants } from 'node:os';
import type { Board } from '../board/board.ts';
import { runFleet } from '../fleet/run-fleet.ts';
import { localForge } from '../forges/local/index.ts';
import { DEFAULT_MAX_RISK } from '../migration/definition.ts';
import { DroverError } from '../model/errors.ts';
import type { Risk } from '../model/finding.ts';
import type { Row } from '../model/row.ts';
import { pipeline } from '../stages/pipeline.ts';
import { enrol } from './enrol.ts';
import type { LoadedMigration } from './load-migration.ts';
import { type MachineryFlags, withMachinery } from './machinery.ts';
import { withBoard } from './settings.ts';
import { skillLibrary } from './skills.ts';
import type { ResolvedTargets } from './targets.ts';
import { openProgress, type Progress } from './views/progress.ts';
import { summary } from './views/summary.ts';
import { print } from './views/text.ts';

export interface RunFlags extends MachineryFlags {
  autoMerge?: boolean;
  dryRun?: boolean;
  watch?: boolean;
  maxRisk?: Risk;
  concurrency?: number;
}

interface Run extends LoadedMigration, ResolvedTargets {
  flags: RunFlags;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Moves the rows, and prints the summary. Gives the rows as the run left them. */
export function runMigration(run: Run): Promise<Row[]> {
  const work = async (board: Board): Promise<Row[]> => {
    const progress = openProgress();
    const stop = stopOnSignals(progress);
    const scope = await moveRows(board, run, progress, stop.signal).finally(() => progress.close());
    const stored = await board.list(scope);
    print('', ...summary(scope.migration, stored, await board.steered(scope)));
    if (run.flags.dryRun) print('This was a dry run: nothing was pushed or merged.');
    if (stop.signal.aborted) print('Stopped. The same command goes on from here.');
    return stored.map(({ row }) => row);
  };
  return withBoard(work, { create: run.targets.length > 0 });
}

async function moveRows(board: Board, run: Run, progress: Progress, signal: AbortSignal) {
  const { migration, record, targets, notes, flags } = run;
  const involved =
    targets.length > 0 ? targets : (await board.list({ migration: migration.name })).map(({ row }) => row);
  if (involved.length === 0) {
    throw new DroverError('usage', `${migration.name} has no targets yet.`, 'Name paths, git URLs or an @file.');
  }
  for (const note of notes) progress.note(note);
  return withMachinery({ flags, targets: involved, note: progress.note, signal }, async ({ workspace, ecosystem }) => {
    // A Node that cannot be had is one problem with the set-up, not one for each row.
    if (migration.node?.to) await ecosystem.resolve(migration.node.to);
    const policy = {
      autoMerge: flags.autoMerge ?? migration.merge?.auto ?? false,
      maxRisk: flags.maxRisk ?? migration.merge?.maxRisk ?? DEFAULT_MAX_RISK,
    };
    const skills = skillLibrary(run.skills, progress.note);
    const stages = pipeline({ migration, policy, workspace, ecosystem, skills, forge: localForge() });
    await board.register(record);
    const scope = await enrol(board, migration.name, targets);
    progress.track((await board.list(scope)).map(({ row }) => row));
    const { concurrency = Math.min(Math.max(availableParallelism(), 2), 8), dryRun = false, watch = false } = flags;
    await runFleet({ board, scope, stages, concurrency, dryRun, watch, signal, observer: progress });
    return scope;
  });
}

/** The first signal stops the run cleanly. A second ends it at once, which loses nothing either. */
function stopOnSignals(progress: Progress): AbortController {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      process.exitCode = 128 + constants.signals[name];
      if (stop.signal.aborted) process.exit();
      progress.note('Stopping…');
      stop.abort(new DroverError('stopped', 'Stopped. The same command goes on from here.'));
    });
  }
  return stop;
}
