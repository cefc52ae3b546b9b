import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ensureHome, openBoard } from '../../board/open-board.ts';
import { DroverError } from '../../model/errors.ts';
import { makeOwnSet, ownMigration } from '../eval/own-set.ts';
import { printReport } from '../eval/report.ts';
import { type LoadedMigration, loadMigration } from '../load-migration.ts';
import type { RunFlags } from '../move-rows.ts';
import type { RecipeOptions } from '../recipes.ts';
import { runOn } from '../run-migration.ts';
import { homeDir, VERSION } from '../settings.ts';
import { targetsOf } from '../targets/index.ts';

const DEFAULT_MAX_USD = 10;

/** A dry run on a board of its own, with no fix remembered, so that every broken repository meets the agents. */
export async function evaluate(
  name: string | undefined,
  named: string[],
  flags: RunFlags & RecipeOptions & { json?: boolean },
): Promise<void> {
  const loaded = name === undefined ? ownSet() : await loadMigration(name, flags);
  const { repair } = loaded.migration;
  if (!flags.agent && !repair?.agents?.length) {
    throw new DroverError('no-agent', 'There is no agent to measure.', 'Give one or more with --agent provider/model.');
  }
  await ensureHome(homeDir());
  const home = await mkdtemp(join(homeDir(), 'eval-'));
  const board = await openBoard({ home, version: VERSION, create: true });
  try {
    const { scope } = await runOn(board, {
      ...loaded,
      ...(await targetsOf(loaded, name === undefined ? await makeOwnSet(home) : named)),
      migration: { ...loaded.migration, repair: { ...repair, remember: false } },
      flags: { ...flags, dryRun: true, maxUsd: flags.maxUsd ?? repair?.maxUsd ?? DEFAULT_MAX_USD },
    });
    await printReport(board, scope, { home, json: flags.json });
  } finally {
    const unused = (await board.list()).length === 0;
    await board.close();
    if (unused) await rm(home, { recursive: true });
  }
}

function ownSet(): LoadedMigration {
  const record = { name: 'eval', source: { eval: true }, hash: 'eval' };
  return { record, migration: ownMigration(), skills: [], dir: process.cwd() };
}
