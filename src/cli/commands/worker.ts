import { DroverError } from '../../model/errors.ts';
import { needPostgres } from '../delegate.ts';
import { type LoadedMigration, loadMigration } from '../load-migration.ts';
import { defaultConcurrency } from '../move-rows.ts';
import { findRecipe } from '../recipes.ts';
import { boardPlace, withBoard } from '../settings.ts';
import { plainProgress } from '../views/progress.ts';
import { counted, print } from '../views/text.ts';
import { serveOrders, type WorkerFlags } from '../worker.ts';

/** Moves the rows that runs ask for, until a signal comes. */
export async function worker(names: string[], flags: WorkerFlags & { drainSeconds: number }): Promise<void> {
  const files: LoadedMigration[] = [];
  for (const name of names) {
    if (findRecipe(name)) throw new DroverError('usage', 'A worker has every recipe.', 'Name only migration files.');
    files.push(await loadMigration(name, {}));
  }
  const progress = plainProgress();
  const [drain, stop] = [new AbortController(), new AbortController()];
  const halt = (): void => stop.abort(new DroverError('stopped', 'Stopped.'));
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(name, () => {
      if (stop.signal.aborted) process.exit(1);
      if (drain.signal.aborted) return halt();
      progress.note(`Draining: the stages under way have ${flags.drainSeconds} seconds to finish.`);
      setTimeout(halt, flags.drainSeconds * 1000).unref();
      drain.abort();
    });
  }
  const { concurrency = defaultConcurrency() } = flags;
  const ready = (name: string): void =>
    print(`Worker ${name} takes ${counted(concurrency, 'row')} at a time from ${boardPlace()}.`);
  await withBoard(async (board) => {
    needPostgres(board, 'A worker');
    await serveOrders({
      board,
      files,
      progress,
      ready,
      flags: { ...flags, concurrency },
      drain: drain.signal,
      signal: stop.signal,
    });
  });
}
