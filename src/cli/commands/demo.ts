import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { DEMO_FLEET, demoMigration } from '../demo-fleet.ts';
import { makeRepository } from '../make-repository.ts';
import type { RunFlags } from '../move-rows.ts';
import { runMigration } from '../run-migration.ts';
import { homeDir, withBoard } from '../settings.ts';
import { resolveTargets } from '../targets/index.ts';
import { print } from '../views/text.ts';

export async function demo(flags: Pick<RunFlags, 'sandbox'>): Promise<void> {
  const dir = await withBoard(() => mkdtemp(join(homeDir(), 'demo-')), { create: true });
  const paths = await Promise.all(
    Object.entries(DEMO_FLEET).map(([name, files]) => makeRepository(join(dir, name), files)),
  );
  process.stderr.write(`Moving ${paths.length} new repositories in ${dir} from Node 20 to Node 24.\n`);

  const rows = await runMigration({
    ...(await resolveTargets(paths, dir)),
    ...demoMigration(dir),
    here: true,
    flags,
  });
  // The regression is there on purpose. Any other stuck row is a real problem with this machine.
  if (rows.some(({ status, reason }) => status === 'stuck' && reason?.code !== 'regression')) process.exitCode ??= 1;
  const regressed = rows.find(({ reason }) => reason?.code === 'regression');
  print(
    '',
    ...(regressed ? [`See why one did not merge:  drover show ${regressed.id}`] : []),
    'Try your own:               drover run node-upgrade --to 24 --dry-run <path...>',
    'Steer it in a browser:      drover serve demo',
    ...(process.env.npm_command === 'exec' ? ['', 'Put npx before these commands, or run npm link once.'] : []),
  );
}
