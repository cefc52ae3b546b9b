import { createHash, randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import type { Limits, Sandbox } from '../sandbox/sandbox.ts';
import { markUsed } from './cache/removal-lock.ts';
import { Checkout } from './checkout.ts';
import { Mirror, type MirrorOptions } from './mirror.ts';
import { openSite, type Site, tmpIn } from './site.ts';
import { writeSubmodules } from './submodules.ts';
import { type Ownership, openWorkFolders, removeFolder, removeSmallFolder } from './work-folders.ts';

const MAX_TRANSFERS = 8;
const FEW_FILES = 100;

interface WorkspaceOptions extends Ownership, Pick<MirrorOptions, 'authorize' | 'guard' | 'signs'> {
  cacheDir: string;
  sandbox: Sandbox;
  limits: Limits;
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

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const { cacheDir, sandbox, limits, authorize, guard, signs, ...ownership } = options;
  await mkdir(cacheDir, { recursive: true });
  const cache = await realpath(cacheDir);
  const folders = await openWorkFolders(cache, ownership);
  const transfers = pLimit(MAX_TRANSFERS);

  function mirror(source: string, signal?: AbortSignal): Mirror {
    // A stranger must not be handed what the operator has fetched with their own rights.
    const name = createHash('sha256').update(guard ? `guarded ${source}` : source);
    const dir = join(cache, 'mirrors', `${name.digest('hex').slice(0, 32)}.git`);
    markUsed(cache, dir);
    return new Mirror({ dir, source, transfers, workDir: folders.drafts, authorize, guard, signs, signal });
  }

  const checkoutIn = (root: string, { mirror: from, commit }: CheckoutRequest): Checkout =>
    new Checkout(from, commit, join(root, 'checkout', folderName(from.source)), join(root, 'index'));

  function siteIn(root: string, { dir, mirror: from }: Checkout, signal: AbortSignal): Promise<Site> {
    const readOnly = [join(from.dir, 'objects')];
    return openSite({ dir, scratch: join(root, 'scratch'), sandbox, limits, readOnly, signal });
  }

  async function write(root: string, request: CheckoutRequest): Promise<Checkout> {
    markUsed(cache, request.mirror.dir);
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
      const root = await mkdtemp(join(folders.checkouts, 'row-'));
      let small = false;
      try {
        const checkout = await write(root, request);
        const site = await siteIn(root, checkout, request.signal);
        small = checkout.entries.length <= FEW_FILES && !checkout.files.includes('.gitmodules');
        const run: Site['run'] = (argv, options) => {
          small = false;
          return site.run(argv, options);
        };
        return await use(checkout, { ...site, run });
      } finally {
        await sandbox.release?.(tmpIn(join(root, 'scratch')));
        await (small ? removeSmallFolder(root) : removeFolder(root));
      }
    },
    async lastingCheckout(request, folder, { reuse }) {
      if (!reuse) await removeFolder(folder);
      await mkdir(folder, { recursive: true });
      const root = await realpath(folder);
      const checkout = reuse ? checkoutIn(root, request) : await write(root, request);
      if (reuse) await checkout.list();
      return { checkout, site: await siteIn(root, checkout, request.signal) };
    },
    close: folders.remove,
  };
}

/** Some tests check their folder's name. Many scripts break on a space in it. */
function folderName(source: string): string {
  return basename(source, '.git').replace(/^\.|[^\w.-]/g, '-') || 'repository';
}
