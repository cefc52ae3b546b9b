import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { DROVER_EMAIL, git } from '../workspace/git.ts';

export async function makeRepository(cwd: string, files: Record<string, string>): Promise<string> {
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
