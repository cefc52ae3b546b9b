import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { nodeUpgrade } from '../../recipes/index.ts';
import { DROVER_EMAIL, git } from '../../workspace/git.ts';
import { DEMO_FLEET } from '../demo-fleet.ts';
import { type RunFlags, runMigration } from '../run-migration.ts';
import { homeDir, withBoard } from '../settings.ts';
import { resolveTargets } from '../targets.ts';
import { print } from '../views/text.ts';

export async function demo(flags: Pick<RunFlags, 'sandbox'>): Promise<void> {
  const dir = await withBoard(() => mkdtemp(join(homeDir(), 'demo-')), { create: true });
  const paths = await Promise.all(
    Object.entries(DEMO_FLEET).map(([name, files]) => makeRepository(join(dir, name), files)),
  );
  process.stderr.write(`Moving ${paths.length} new repositories in ${dir} from Node 20 to Node 24.\n`);

  const rows = await runMigration({
    ...resolveTargets(paths, dir),
    migration: { ...nodeUpgrade({ to: 24 }), name: 'demo' },
    record: { name: 'demo', source: { demo: true }, hash: 'demo' },
    flags: { ...flags, autoMerge: true },
    skills: [],
    dir,
  });
  // The regression is there on purpose. Any other stuck row is a real problem with this machine.
  if (rows.some(({ status, reason }) => status === 'stuck' && reason?.code !== 'regression')) process.exitCode ??= 1;
  const regressed = rows.find(({ reason }) => reason?.code === 'regression');
  print(
    '',
    ...(regressed ? [`See why one did not merge:  drover show ${regressed.id}`] : []),
    'Try your own:               drover run node-upgrade --to 24 --dry-run <path...>',
  );
}

async function makeRepository(cwd: string, files: Record<string, string>): Promise<string> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), text);
  }
  const options = { cwd, env: { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' } };
  await git(['init', '--quiet', '--initial-branch=main'], options);
  await git(['add', '--all', '--force'], options);
  await git(
    ['-c', 'user.name=Drover demo', '-c', `user.email=${DROVER_EMAIL}`, 'commit', '--quiet', '-m', 'Start'],
    options,
  );
  return cwd;
}
