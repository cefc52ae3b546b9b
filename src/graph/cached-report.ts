import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { readCache, writeCache } from './cache-file.ts';
import { isSource } from './file-kinds.ts';
import { type Listing, stampOf } from './listing.ts';
import type { GraphOptions } from './read-graph.ts';
import type { GraphReport } from './report.ts';

interface Cached {
  listed: string;
  inputs: string[];
  inputStamps: string;
  report: GraphReport;
}

/** While no file has been touched, the last report holds, and no parser is even loaded. */
export async function cachedReport(listing: Listing, options: GraphOptions): Promise<GraphReport> {
  const { root, paths, installed } = listing;
  const file = options.cacheFile && `${options.cacheFile}.report`;
  const read = [...paths.filter((path) => isSource(path) || path.endsWith('.json')), ...installed];
  const listed = digestOf(
    read.map((path) => `${root}/${path}`),
    JSON.stringify([options, paths]),
  );
  const cached = listed ? readCache<Cached>(file) : undefined;
  if (cached && cached.listed === listed && cached.inputStamps === digestOf(cached.inputs)) return cached.report;

  const [{ readGraph }, { reportOf }] = await Promise.all([import('./read-graph.ts'), import('./report.ts')]);
  const graph = readGraph(listing, options);
  graph.save();
  const report = reportOf(graph);
  // An import that leads nowhere may be of an ignored file, which a build can make at any time.
  const awaited = report.unresolved.flatMap(({ from, specifier }) =>
    specifier.startsWith('.') ? dirname(`${root}/${dirname(from)}/${specifier}`) : [],
  );
  const inputs = [...graph.inputs, ...new Set(awaited)];
  const inputStamps = digestOf(inputs);
  if (listed && inputStamps) writeCache(file, { listed, inputs, inputStamps, report } satisfies Cached);
  return report;
}

function digestOf(files: readonly string[], more = ''): string | undefined {
  const stamps = files.map(stampOf);
  return stamps.includes(undefined) ? undefined : createHash('sha1').update(more).update(stamps.join()).digest('hex');
}
