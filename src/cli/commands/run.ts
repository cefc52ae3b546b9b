import { loadMigration } from '../load-migration.ts';
import type { RunFlags } from '../move-rows.ts';
import type { RecipeOptions } from '../recipes.ts';
import { runMigration } from '../run-migration.ts';
import { targetsOf } from '../targets/index.ts';

export async function run(name: string, named: string[], flags: RunFlags & RecipeOptions): Promise<void> {
  const loaded = await loadMigration(name, flags);
  const rows = await runMigration({ ...loaded, ...(await targetsOf(loaded, named)), flags });
  if (rows.some(({ status }) => status === 'stuck')) process.exitCode ??= 1;
}
