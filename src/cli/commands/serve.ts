import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Board } from '../../board/board.ts';
import { DroverError } from '../../model/errors.ts';
import { type Server, startServer } from '../../server/start-server.ts';
import { secretNamesOf } from '../crew.ts';
import { moveOrDelegate } from '../delegate.ts';
import { DEMO, demoMigration } from '../demo-fleet.ts';
import { loadMigration } from '../load-migration.ts';
import type { Run } from '../move-rows.ts';
import { ownOptions, type RecipeOptions } from '../recipes.ts';
import { type JobFlags, runScanJobs } from '../scan-jobs.ts';
import { boardPlace, PACKAGE_DIR, VERSION, withBoard } from '../settings.ts';
import { stopOnSignals } from '../stop.ts';
import { targetsOf } from '../targets/index.ts';
import { plainProgress } from '../views/progress.ts';
import { print } from '../views/text.ts';
import { person } from './steer.ts';

interface ServeFlags extends JobFlags, RecipeOptions {
  maxJobs: number;
  host: string;
  port: number;
  link: boolean;
}

const SHORT_TOKEN_LENGTH = 20;

/** Serves the board until a signal comes, and meanwhile runs scan jobs and moves the rows of the migrations that are named. */
export async function serve(names: string[], flags: ServeFlags): Promise<void> {
  const runs = await runsFor(names, flags);
  const page = await readFile(join(PACKAGE_DIR, 'dist/web/index.html'), 'utf8');
  const progress = plainProgress();
  const stop = stopOnSignals(progress.note);
  const { env } = process;

  async function work(board: Board): Promise<void> {
    const { host, port, maxJobs, url: publicUrl } = flags;
    const secretNames = runs.flatMap(({ migration }) => secretNamesOf(migration));
    const options = { board, env, host, port, publicUrl, page, maxJobs, secretNames };
    const server = await startServer({ ...options, version: VERSION, warn: progress.note });
    try {
      for (const warning of warningsAbout(server, flags)) progress.note(warning);
      await announce(board, server, runs, flags);
      const loops = [
        runScanJobs(board, flags, progress, stop.signal),
        ...runs.map((run) => moveOrDelegate(board, run, progress, stop.signal)),
      ].map((loop) => loop.catch((error) => stop.abort(error)));
      if (!stop.signal.aborted) await once(stop.signal, 'abort');
      await Promise.all(loops);
      // A page that stays up beside a loop that has died would look alive.
      if (stop.signal.reason?.code !== 'stopped') throw stop.signal.reason;
    } finally {
      await server.close();
      await board.tokens.revokeOwnLinks();
    }
  }
  await withBoard(work, { create: true });
}

async function runsFor(names: readonly string[], flags: ServeFlags): Promise<Run[]> {
  const runs: Run[] = [];
  for (const name of names) {
    const isDemo = name === DEMO && !existsSync(name);
    const loaded = isDemo ? demoMigration(process.cwd()) : await loadMigration(name, ownOptions(name, flags));
    if (runs.some(({ migration }) => migration.name === loaded.migration.name)) {
      throw new DroverError('usage', `Two of these migrations are named ${loaded.migration.name}.`);
    }
    runs.push({ ...loaded, ...(await targetsOf(loaded, [])), whole: true, flags: { ...flags, watch: true } });
  }
  return runs;
}

function warningsAbout({ loopbackOnly }: Server, { url }: ServeFlags): string[] {
  const token = process.env.DROVER_TOKEN?.trim();
  const exposed = !loopbackOnly || url !== undefined;
  return [
    exposed &&
      url?.protocol !== 'https:' &&
      'Tokens cross the network in the clear. Put a TLS proxy in front, and give its --url.',
    exposed && token && token.length < SHORT_TOKEN_LENGTH && 'DROVER_TOKEN is short enough to be guessed.',
  ].flatMap((warning) => warning || []);
}

async function announce(board: Board, { url }: Server, runs: readonly Run[], flags: ServeFlags): Promise<void> {
  const names = runs.map(({ migration }) => migration.name).join(', ');
  // A browser sends no fragment to any server, so the token reaches no log.
  const link = flags.link && `${flags.url?.origin ?? url}/#token=${await board.tokens.createLink(person())}`;
  print(
    `Serving the board in ${boardPlace()} at ${url}`,
    names
      ? `Moving the rows of ${names}.`
      : 'To move rows as well, name their migration: drover serve <recipe|file.ts>',
    ...(link ? [`Sign in as ${person()}: ${link}`] : []),
  );
}
