import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { rm, statfs } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Question } from '../../model/outcome.ts';
import { entriesOf, GitError } from '../../workspace/git.ts';
import { gitIn } from './inspect.ts';

const OPERATIONS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'BISECT_LOG', 'rebase-merge', 'rebase-apply'];
/** Git empties a file before it writes it, so a merge must not start on a disk that could fill. */
const MIN_FREE_BYTES = 64 * 1024 * 1024;

function hold(code: string, message: string, remedy: string): Question {
  return { code, message, next: `${remedy}, then run the migration again.`, recheck: true, waivable: false };
}

/** The working tree, linked ones included, in which a branch is checked out. */
export async function workingTreeOf(path: string, branch: string): Promise<string | undefined> {
  const tree = await gitIn(path, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`]);
  // A bare repository counts as the place where its HEAD is checked out.
  return tree && existsSync(join(tree, '.git')) ? tree : undefined;
}

/** Why a working tree must be left alone, if it must. */
export async function obstacleIn(tree: string): Promise<Question | undefined> {
  const gitDir = gitDirOf(tree);
  const operation = OPERATIONS.find((name) => existsSync(join(gitDir, name)));
  if (operation)
    return hold('dirty-working-tree', `${tree} is in the middle of a git operation (${operation}).`, 'Finish it');
  if (existsSync(join(gitDir, 'index.lock'))) return locked(join(gitDir, 'index.lock'));
  const paths = await uncommittedPaths(tree);
  if (paths.length === 0) return undefined;
  const shown = paths.slice(0, 3).join(', ') + (paths.length > 3 ? ` and ${paths.length - 3} more` : '');
  return hold('dirty-working-tree', `The working tree has uncommitted changes: ${shown}.`, 'Commit or stash them');
}

/** Moves the checked-out branch and its files to a commit that the repository already has. */
export async function fastForward(tree: string, commit: string): Promise<Question | undefined> {
  const { bavail, bsize } = await statfs(tree);
  if (bavail * bsize < MIN_FREE_BYTES)
    return hold('disk-full', `The disk of ${tree} is nearly full.`, 'Free some space');
  try {
    const options = ['--quiet', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-squash', '--commit'];
    await gitIn(tree, ['merge', ...options, commit]);
    return undefined;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const lock = /Unable to create '(.+\.lock)': File exists/.exec(error.message)?.[1];
    if (lock) return locked(lock);
    if (!error.message.includes('would be overwritten')) throw error;
    return hold('dirty-working-tree', error.message, 'Move those files');
  }
}

/**
 * A merge that died while writing files leaves changes that are Drover's own. When every uncommitted file is exactly
 * as `commit` has it, this stages them, which lets the merge finish and loses nothing.
 */
export async function adoptHalfMerge(tree: string, commit: string): Promise<boolean> {
  const paths = await uncommittedPaths(tree);
  if (paths.length === 0 || existsSync(join(gitDirOf(tree), 'index.lock'))) return false;
  const differing = async (...args: string[]): Promise<string[]> =>
    entriesOf(await gitIn(tree, ['diff', '--name-only', '--no-renames', '-z', ...args]));
  const [staged, stagedApart] = [await differing('--cached'), await differing('--cached', commit)];
  if (staged.some((path) => stagedApart.includes(path))) return false;

  const env = { GIT_INDEX_FILE: join(gitDirOf(tree), `drover-${randomUUID()}.index`) };
  try {
    const input = paths.join('\0');
    const update = ['update-index', '--add', '--remove', '-z', '--stdin'];
    await gitIn(tree, ['read-tree', commit], { env });
    await gitIn(tree, update, { env, input });
    if ((await gitIn(tree, ['diff-index', '--cached', '--name-only', commit], { env })) !== '') return false;
    await gitIn(tree, update, { input });
    return true;
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true });
  }
}

function locked(file: string): Question {
  return hold(
    'repository-locked',
    `A git process holds ${file}, or died and left it.`,
    'If none is running, remove it',
  );
}

async function uncommittedPaths(tree: string): Promise<string[]> {
  const status = await gitIn(tree, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal']);
  return entriesOf(status).map((entry) => entry.slice(3));
}

function gitDirOf(tree: string): string {
  const dotGit = join(tree, '.git');
  if (existsSync(join(dotGit, 'HEAD'))) return dotGit;
  return resolve(tree, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
}
