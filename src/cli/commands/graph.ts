import { hash } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { cachedReport } from '../../graph/cached-report.ts';
import { listFiles } from '../../graph/listing.ts';
import { DroverError } from '../../model/errors.ts';
import { cacheDir } from '../settings.ts';
import { graphLines } from '../views/graph.ts';
import { print } from '../views/text.ts';

interface Flags {
  json?: boolean;
  plan?: boolean;
  maxGroup?: number;
  alias?: Record<string, string>;
  external?: string[];
}

export async function graph(dir: string, flags: Flags): Promise<void> {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new DroverError('usage', `${dir} is not a folder.`, 'Name the root of a project: drover graph .');
  }
  const listing = listFiles(realpathSync(dir));
  const cacheFile = join(cacheDir(), 'graphs', hash('sha1', listing.root));
  const options = { cacheFile, aliases: flags.alias, externals: flags.external };
  if (!flags.plan) {
    const report = await cachedReport(listing, options);
    return print(...(flags.json ? [JSON.stringify(report)] : graphLines(report)));
  }
  const [{ readGraph }, { reportOf }, { planMoves }, { planLines }] = await Promise.all([
    import('../../graph/read-graph.ts'),
    import('../../graph/report.ts'),
    import('../../graph/plan/plan.ts'),
    import('../views/plan.ts'),
  ]);
  const read = readGraph(listing, options);
  const [report, plan] = [reportOf(read), planMoves(read, { roleOf: () => 'moves', maxGroup: flags.maxGroup })];
  read.save();
  print(
    ...(flags.json ? [JSON.stringify({ ...report, plan })] : [...graphLines(report), '', ...planLines(plan, report)]),
  );
}
