import { availableParallelism, constants } from 'node:os';
import type { Board } from '../board/board.ts';
import type { Scope } from '../board/queue.ts';
import { type FleetObserver, runFleet } from '../fleet/run-fleet.ts';
import { localForge } from '../forges/local/index.ts';
import { DEFAULT_MAX_RISK } from '../migration/definition.ts';
import { DroverError } from '../model/errors.ts';
import type { Risk } from '../model/finding.ts';
import type { Row } from '../model/row.ts';
import { pipeline } from '../stages/pipeline.ts';
import { type CrewFlags, openCrew } from './crew.ts';
import { enrol } from './enrol.ts';
import type { LoadedMigration } from './load-migration.ts';
import { type MachineryFlags, withMachinery } from './machinery.ts';
import { withBoard } from './settings.ts';
import { skillLibrary } from './skills.ts';
import type { ResolvedTargets } from './targets.ts';
import { openProgress, type Progress } from './views/progress.ts';
import { spendLine } from './views/spend.ts';
import { summary } from './views/summary.ts';
import { print } from './views/text.ts';

export interface RunFlags extends MachineryFlags, CrewFlags {
  autoMerge?: boolean;
  dryRun?: boolean;
  watch?: boolean;
  maxRisk?: Risk;
  concurrency?: number;
}

export interface Run extends LoadedMigration, ResolvedTargets {
  flags: RunFlags;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Moves the rows, and prints the summary. Gives the rows as the run left them. */
export function runMigration(run: Run): Promise<Row[]> {
  const work = async (board: Board): Promise<Row[]> => {
    const { scope, stopped } = await runOn(board, run);
    const stored = await board.list(scope);
    print(
      '',
      ...summary(scope.migration, stored, await board.steered(scope)),
      ...spendLine(await board.runs.spend(scope)),
    );
    if (run.flags.dryRun) print('This was a dry run: nothing was pushed or merged.');
    if (stopped) print('Stopped. The same command goes on from here.');
    return stored.map(({ row }) => row);
  };
  return withBoard(work, { create: run.targets.length > 0 });
}

/** Moves the rows, with progress on standard error. */
export async function runOn(board: Board, run: Run): Promise<{ scope: Scope; stopped: boolean }> {
  const progress = openProgress();
  const stop = stopOnSignals(progress);
  const scope = await moveRows(board, run, progress, stop.signal).finally(() => progress.close());
  return { scope, stopped: stop.signal.aborted };
}

async function moveRows(board: Board, run: Run, progress: Progress, signal: AbortSignal): Promise<Scope> {
  const { migration, record, targets, notes, flags } = run;
  const involved =
    targets.length > 0 ? targets : (await board.list({ migration: migration.name })).map(({ row }) => row);
  if (involved.length === 0) {
    throw new DroverError('usage', `${migration.name} has no targets yet.`, 'Name paths, git URLs or an @file.');
  }
  for (const note of notes) progress.note(note);
  const crew = await openCrew(run, flags, progress.note);
  const hasAgents = crew.agents.length > 0 || crew.judge !== undefined;
  const observer: FleetObserver = {
    started(row, stage) {
      progress.started(row, stage);
      crew.spans.started(row, stage);
    },
    finished(before, after) {
      progress.finished(before, after);
      crew.spans.finished(after);
    },
  };
  return withMachinery(
    { flags, hasAgents, targets: involved, note: progress.note, signal },
    async ({ workspace, ecosystem }) => {
      // A Node that cannot be had is one problem with the set-up, not one for each row.
      if (migration.node?.to) await ecosystem.resolve(migration.node.to);
      const policy = {
        autoMerge: flags.autoMerge ?? migration.merge?.auto ?? false,
        maxRisk: flags.maxRisk ?? migration.merge?.maxRisk ?? DEFAULT_MAX_RISK,
      };
      const skills = skillLibrary(run.skills, progress.note);
      const stages = pipeline({ migration, policy, workspace, ecosystem, skills, board, crew, forge: localForge() });
      await board.register(record);
      const scope = await enrol(board, migration.name, targets);
      progress.track((await board.list(scope)).map(({ row }) => row));
      const { concurrency = Math.min(Math.max(availableParallelism(), 2), 8), dryRun = false, watch = false } = flags;
      await runFleet({ board, scope, stages, concurrency, dryRun, watch, signal, observer });
      return scope;
    },
  ).finally(() => crew.spans.close());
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
