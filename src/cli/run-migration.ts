import type { Board } from '../board/board.ts';
import type { Scope } from '../board/scope.ts';
import { OUTLOOKS, outlooksIn, UNPLANNED } from '../model/plan.ts';
import type { Row } from '../model/row.ts';
import { moveOrDelegate } from './delegate.ts';
import type { Run } from './move-rows.ts';
import { withBoard } from './settings.ts';
import { stopOnSignals } from './stop.ts';
import { outlookLines } from './views/outlook.ts';
import { pauseLines } from './views/pause.ts';
import { openProgress } from './views/progress.ts';
import { spendLine } from './views/spend.ts';
import { summary } from './views/summary.ts';
import { print } from './views/text.ts';

/** Moves the rows, and prints the summary. Gives the rows as the run left them. */
export function runMigration(run: Run): Promise<Row[]> {
  const work = async (board: Board): Promise<Row[]> => {
    const { scope, stopped, isDelegated } = await runOn(board, run);
    // A row that a plan has dropped stands for no work.
    const stored = (await board.list(scope)).filter(({ row }) => row.reason?.code !== UNPLANNED);
    const outcome =
      stored.length > 0
        ? summary(scope.migration, stored, await board.steered(scope), run.flags)
        : [`${scope.migration}: 0 rows. No ticket has become one yet.`];
    print('', ...outcome, ...spendLine(await board.runs.spend(scope)));
    print(
      ...outlooksIn(await board.record(scope.migration, OUTLOOKS)).flatMap(outlookLines),
      ...(await pauseLines(board, [scope.migration])),
    );
    if (run.flags.dryRun) print('This was a dry run: nothing was pushed or merged.');
    if (isDelegated && (stopped || run.flags.detach)) {
      const isAnyUp = (await board.roster.workers()).length > 0;
      print(`Workers go on with it${isAnyUp ? '' : ' once one is up'}. To hold it: drover pause`);
    } else if (stopped) print('Stopped. The same command goes on from here.');
    return stored.map(({ row }) => row);
  };
  return withBoard(work, { create: run.targets.length > 0 || run.migration.linear !== undefined });
}

/** Moves the rows, with progress on standard error. */
export async function runOn(board: Board, run: Run): Promise<{ scope: Scope; stopped: boolean; isDelegated: boolean }> {
  const progress = openProgress();
  const stop = stopOnSignals(progress.note);
  const moved = await moveOrDelegate(board, run, progress, stop.signal).finally(() => progress.close());
  return { ...moved, stopped: stop.signal.aborted };
}
