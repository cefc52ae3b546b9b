import { join } from 'node:path';
import { z } from 'zod';
import { listInside, readInside } from '../../reports/untrusted-files.ts';
import { project } from '../probe/coverage/projection.ts';
import { reduce, type ScriptCoverage, scriptLength } from '../probe/coverage/reduce.ts';
import { ownFile } from '../probe/own-file.ts';
import { V8_DUMPS } from '../probe/protocol.ts';
import type { ExecutedShares } from './executed-shares.ts';

const MAX_DUMPS = 500;
const MAX_DUMP_BYTES = 12_000_000;
const MAX_SCRIPT_BYTES = 1_000_000;
const MAX_WORK = 2_000_000_000;

const offset = z.int().min(0);
const rangeSchema = z.object({ startOffset: offset, endOffset: offset, count: z.number() });
const dumpSchema = z.object({ result: z.array(z.looseObject({ url: z.string() })) });
const scriptSchema: z.ZodType<ScriptCoverage> = z.object({
  scriptId: z.string(),
  url: z.string(),
  functions: z.array(z.object({ ranges: z.array(rangeSchema) })),
});

/** Reads what NODE_V8_COVERAGE left, for processes without the probe. Only files that ran as they are on disk count. */
export async function readV8Dumps(reportDir: string, checkout: string, shares: ExecutedShares): Promise<void> {
  let work = 0;
  for (const dump of (await listInside(reportDir, V8_DUMPS, MAX_DUMPS)).files) {
    for (const entry of scriptsIn(await readInside(reportDir, dump, MAX_DUMP_BYTES))) {
      const file = ownFile(checkout, entry.url);
      const script = file && scriptSchema.safeParse(entry).data;
      const text = script && (await readInside(checkout, file, MAX_SCRIPT_BYTES));
      if (!script || !text || text.length !== scriptLength(script)) continue;

      const ranges = script.functions.flatMap(({ ranges }) => ranges);
      work += ranges.reduce((sum, range) => sum + Math.abs(range.endOffset - range.startOffset), text.length * 100);
      if (work > MAX_WORK) return;
      const read = (path: string) => (path === join(checkout, file) ? text : undefined);
      for (const record of reduce(script, text.length, project(checkout, { file, text }, read))) shares.add(record);
    }
  }
}

function scriptsIn(json: string | undefined): { url: string }[] {
  try {
    return dumpSchema.parse(JSON.parse(json ?? '')).result;
  } catch {
    return [];
  }
}
