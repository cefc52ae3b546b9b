import { join } from 'node:path';
import type { Graph } from '../graph/graph.ts';
import { isListed } from '../graph/listing.ts';
import { readGraph } from '../graph/read-graph.ts';
import type { ResolverOptions } from '../graph/resolve/resolver.ts';
import { pathsBetween } from '../workspace/file-edits.ts';
import { checkoutOf } from './repo-files.ts';
import type { RepoReader } from './steps.ts';

/** The imports of a checkout's tracked files. What it learns is kept with the repository's mirror. */
export function graphOf(repo: RepoReader, options: ResolverOptions = {}): Graph {
  const { dir, mirror, files } = checkoutOf(repo);
  const listing = { root: dir, paths: files.filter(isListed), installed: [] };
  return readGraph(listing, { ...options, cacheFile: join(mirror.dir, 'drover-graph') });
}

/** The paths that earlier steps have added, changed or removed. */
export async function changedSinceBase(repo: RepoReader): Promise<string[]> {
  const checkout = checkoutOf(repo);
  return pathsBetween(checkout.mirror, checkout.commit, await checkout.stagedTree());
}

export const folderOf = (repo: RepoReader): string => checkoutOf(repo).dir;
