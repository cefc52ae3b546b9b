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
  /** A checkout that stays in `folder`. Unless it is reused, it replaces what was there. */
  lastingCheckout(
    request: CheckoutRequest,
    folder: string,
    options: { reuse: boolean },
  ): Promise<{ checkout: Checkout; site: Site }>;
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

  const checkoutIn = (root: string, { mirror: from, commit }: CheckoutRequest): Checkout =>
    new Checkout(from, commit, join(root, 'checkout', folderName(from.source)), join(root, 'index'));

  function siteIn(root: string, { dir, mirror: from }: Checkout, signal: AbortSignal): Promise<Site> {
    const readOnly = [join(from.dir, 'objects')];
    return openSite({ dir, scratch: join(root, 'scratch'), sandbox, limits, readOnly, signal });
  }

  async function write(root: string, request: CheckoutRequest): Promise<Checkout> {
    const checkout = checkoutIn(root, request);
    await checkout.write();
    await writeSubmodules(checkout, async (source, commit, dir) => {
      const child = new Checkout(mirror(source, request.signal), commit, dir, join(root, `index-${randomUUID()}`));
      await child.mirror.fetch(commit);
      await child.write();
      return child;
    });
    await checkout.addDisposableGit(request.branch);
    return checkout;
  }

  return {
    mirror,
    async withCheckout(request, use) {
      const root = await mkdtemp(join(workDir, 'row-'));
      try {
        const checkout = await write(root, request);
        return await use(checkout, await siteIn(root, checkout, request.signal));
      } finally {
        await remove(root);
      }
    },
    async lastingCheckout(request, folder, { reuse }) {
      if (!reuse) await remove(folder);
      await mkdir(folder, { recursive: true });
      const root = await realpath(folder);
      const checkout = reuse ? checkoutIn(root, request) : await write(root, request);
      if (reuse) await checkout.list();
      return { checkout, site: await siteIn(root, checkout, request.signal) };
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
