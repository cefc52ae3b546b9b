import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { TestReport } from '../../../model/tests.ts';
import { BOOT_MARKER } from './marker.ts';

const results = z.array(z.object({ id: z.string(), status: z.literal('passed') }));

/** The built form of `main.ts`, which takes the start command as its argument. */
export function bootCheckFile(): string {
  return join(dirname(createRequire(import.meta.url).resolve('drover/package.json')), 'dist/probe/boot.cjs');
}

/** What the service did, as tests, so that one which no longer listens or answers shows as vanished. */
export function readBootCheck(output: string): TestReport & { output: string } {
  const lines = output.split('\n');
  const line = lines.findLast((candidate) => candidate.startsWith(BOOT_MARKER));
  const report = { runners: ['boot'], executed: {}, output: lines.filter((other) => other !== line).join('\n') };
  try {
    return { ...report, tests: results.parse(JSON.parse(line?.slice(BOOT_MARKER.length) ?? '')) };
  } catch {
    return { ...report, tests: [] };
  }
}
