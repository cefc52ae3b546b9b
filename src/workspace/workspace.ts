import { createHash, randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, readdir, realpath } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import pLimit from 'p-limit';
import type { Limits, Sandbox } from '../sandbox/sandbox.ts';
import { Checkout } from './checkout.ts';
import { Mirror } from './mirror.ts';
import { openSite, type Site } from './site.ts';
import { writeSubmodules } from './submodules.ts';

const MAX_TRANSFERS = 8;

export interface WorkspaceOptions {
  cacheDir: string;
  sandbox: Sandbox;
  limits: Limits;
  /** Names this process's folder, so that a later run can remove what a killed one left. */
  owner: string;
  isDead(owner: string): boolean;
}

export interface CheckoutRequest {
  mirror: Mirror;
  commit: string;
  /** The branch that the repository's own tools should find themselves on. */
  branch: string;
  signal: AbortSignal;
}

export interface Workspace {
  mirror(source: string, signal?: AbortSignal): Mirror;
  /** A fresh checkout that lasts as long as `use`. */
  withCheckout<Result>(
    request: CheckoutRequest,
    use: (checkout: Checkout, site: Site) => Promise<Result>,
  ): Promise<Result>;
  close(): Promise<void>;
}

export async function openWorkspace({
  cacheDir,
  sandbox,
  limits,
  owner,
  isDead,
}: WorkspaceOptions): Promise<Workspace> {
  await mkdir(join(cacheDir, 'work'), { recursive: true });
  const cache = await realpath(cacheDir);
  const abandoned = (await readdir(join(cache, 'work'))).filter((name) => isDead(name.replace(/^[^_]*_/, '')));
  await Promise.all(abandoned.map((name) => remove(join(cache, 'work', name))));
  const workDir = join(cache, 'work', `${randomUUID().slice(0, 8)}_${owner}`);
  await mkdir(workDir, { mode: 0o700 });
  const transfers = pLimit(MAX_TRANSFERS);

  function mirror(source: string, signal?: AbortSignal): Mirror {
    const dir = join(cache, 'mirrors', `${createHash('sha256').update(source).digest('hex').slice(0, 32)}.git`);
    return new Mirror({ dir, source, transfers, workDir, signal });
  }

  return {
    mirror,
    async withCheckout({ mirror: parent, commit, branch, signal }, use) {
      const root = await mkdtemp(join(workDir, 'row-'));
      const write = async (from: Mirror, at: string, dir: string): Promise<Checkout> => {
        const checkout = new Checkout(from, at, dir, join(root, `index-${randomUUID()}`));
        await checkout.write();
        return checkout;
      };
      try {
        const checkout = await write(parent, commit, join(root, 'checkout', folderName(parent.source)));
        await writeSubmodules(checkout, async (source, at, dir) => {
          const child = mirror(source, signal);
          await child.fetch(at);
          return write(child, at, dir);
        });
        await checkout.addDisposableGit(branch);
        const readOnly = [join(parent.dir, 'objects')];
        const scratch = join(root, 'scratch');
        return await use(checkout, await openSite({ dir: checkout.dir, scratch, sandbox, limits, readOnly, signal }));
      } finally {
        await remove(root);
      }
    },
    close: () => remove(workDir),
  };
}

/** Some tests check their folder's name. Many scripts break on a space in it. */
function folderName(source: string): string {
  return basename(source, '.git').replace(/^\.|[^\w.-]/g, '-') || 'repository';
}

/** `rm` is several times faster than Node on a `node_modules`, and takes none of this process's memory. */
async function remove(dir: string): Promise<void> {
  const script = 'rm -rf -- "$1" || { chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }';
  await execa('sh', ['-c', script, 'remove', dir], { stdio: 'ignore', reject: false });
}
