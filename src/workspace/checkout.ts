import { existsSync } from 'node:fs';
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { entriesOf } from './git.ts';
import type { Mirror } from './mirror.ts';
import { publicOrigin } from './public-origin.ts';

interface TreeEntry {
  path: string;
  kind: 'file' | 'symlink' | 'submodule';
  object: string;
}

const KIND_OF_MODE: Record<string, TreeEntry['kind']> = { '120000': 'symlink', '160000': 'submodule' };

/**
 * The files of one commit on disk. Its index and git directory lie outside, where a repository's code cannot reach
 * them, so nothing that the code writes can make Drover's git run a program.
 */
export class Checkout {
  readonly mirror: Mirror;
  readonly commit: string;
  readonly dir: string;
  entries: TreeEntry[] = [];
  readonly #index: string;

  constructor(mirror: Mirror, commit: string, dir: string, index: string) {
    this.mirror = mirror;
    this.commit = commit;
    this.dir = dir;
    this.#index = index;
  }

  /** Tracked regular files. */
  get files(): string[] {
    return this.entries.filter(({ kind }) => kind === 'file').map(({ path }) => path);
  }

  async write(): Promise<void> {
    await mkdir(this.dir, { recursive: true });
    await this.switchTo(this.commit);
  }

  /** Makes the staged and tracked files those of a tree. Other files stay. */
  async switchTo(tree: string): Promise<void> {
    await this.#git(['read-tree', '--reset', '-u', tree]);
    await this.list();
  }

  /** Stages these paths as a tree has them, or their removal. The files on disk stay as they are. */
  async stageFrom(tree: string, paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    const input = paths.map((path) => `:(literal)${path}`).join('\0');
    await this.#git(
      ['restore', '--staged', `--source=${tree}`, '--pathspec-from-file=-', '--pathspec-file-nul'],
      input,
    );
  }

  /** Builds and tests often ask git about the repository. They get a `.git` that Drover never reads again. */
  async addDisposableGit(branch: string): Promise<void> {
    const gitDir = join(this.dir, '.git');
    for (const folder of ['objects/info', 'hooks', join('refs/heads', branch, '..')]) {
      await mkdir(join(gitDir, folder), { recursive: true });
    }
    const shallow = join(this.mirror.dir, 'shallow');
    const origin = await publicOrigin(this.mirror.source);
    await Promise.all([
      writeFile(join(gitDir, 'HEAD'), `ref: refs/heads/${branch}\n`),
      writeFile(join(gitDir, 'refs/heads', branch), `${this.commit}\n`),
      writeFile(join(gitDir, 'config'), `[remote "origin"]\nurl = ${JSON.stringify(origin)}\n`),
      writeFile(join(gitDir, 'objects/info/alternates'), `${join(this.mirror.dir, 'objects')}\n`),
      copyFile(this.#index, join(gitDir, 'index')),
      existsSync(shallow) && copyFile(shallow, join(gitDir, 'shallow')),
    ]);
  }

  /** The paths that differ from what is staged. Ignored files, installed packages and other repositories never count. */
  async changes(): Promise<string[]> {
    const kinds = ['--modified', '--deleted', '--others', '--exclude-standard', '--exclude=node_modules'];
    const submodules = new Set(this.entries.filter(({ kind }) => kind === 'submodule').map(({ path }) => path));
    const paths = new Set(entriesOf(await this.#git(['ls-files', '-z', ...kinds])));
    return [...paths].filter((path) => !path.endsWith('/') && !submodules.has(path));
  }

  async stage(paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    await this.#git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], paths.join('\0'));
    await this.list();
  }

  /** Puts these paths back as they are staged. */
  async discard(paths: readonly string[]): Promise<void> {
    const tracked = new Set(this.entries.map(({ path }) => path));
    for (const path of paths.filter((path) => !tracked.has(path))) await rm(join(this.dir, path), { force: true });
    const changed = paths.filter((path) => tracked.has(path));
    if (changed.length > 0) await this.#git(['checkout-index', '--force', '-u', '-z', '--stdin'], changed.join('\0'));
  }

  stagedTree(): Promise<string> {
    return this.#git(['write-tree']);
  }

  /** Reads `entries` from the index. */
  async list(): Promise<void> {
    this.entries = entriesOf(await this.#git(['ls-files', '--stage', '-z'])).map((entry) => {
      const [mode = '', object = ''] = entry.split(' ', 2);
      return { path: entry.slice(entry.indexOf('\t') + 1), kind: KIND_OF_MODE[mode] ?? 'file', object };
    });
  }

  #git(args: readonly string[], input?: string): Promise<string> {
    const env = { GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: this.#index };
    return this.mirror.git(args, { cwd: this.dir, env, input });
  }
}
