import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Checkout } from './checkout.ts';
import { git } from './git.ts';

/**
 * Makes a checkout a person's own clone, in which `git push` goes to this branch of the target.
 * The disposable `.git` goes, as install scripts could write hooks there and it leans on the cache.
 */
export async function addRealGit({ dir, mirror, commit }: Checkout, branch: string): Promise<void> {
  await rm(join(dir, '.git'), { recursive: true, force: true });
  for (const args of [
    ['init', '--quiet', `--initial-branch=${branch}`],
    ['fetch', '--quiet', '--no-tags', '--update-shallow', '--no-recurse-submodules', mirror.dir, commit],
    ['reset', '--quiet', commit],
    ['remote', 'add', '--', 'origin', mirror.source],
    ['config', `branch.${branch}.remote`, 'origin'],
    ['config', `branch.${branch}.merge`, `refs/heads/${branch}`],
  ]) {
    await git(args, { cwd: dir });
  }
}
