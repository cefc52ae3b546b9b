import { DroverError } from '../../model/errors.ts';
import { loadMigration } from '../load-migration.ts';
import type { RecipeOptions } from '../recipes.ts';
import { type RunFlags, runMigration } from '../run-migration.ts';
import { resolveTargets } from '../targets.ts';

export async function run(
  name: string,
  named: string[],
  flags: RunFlags & RecipeOptions & { agent?: string },
): Promise<void> {
  if (flags.agent) throw new DroverError('unsupported', 'This Drover has no agents.', 'Leave out --agent.');
  const loaded = await loadMigration(name, flags);
  const targets =
    named.length > 0
      ? resolveTargets(named, process.cwd())
      : resolveTargets(loaded.migration.targets ?? [], loaded.dir);
  const rows = await runMigration({ ...loaded, ...targets, flags });
  if (rows.some(({ status }) => status === 'stuck')) process.exitCode ??= 1;
}
