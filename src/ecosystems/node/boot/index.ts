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
export function readBootCheck(output: string): TestReport {
  const line = output.split('\n').findLast((candidate) => candidate.startsWith(BOOT_MARKER));
  try {
    return { runners: ['boot'], tests: results.parse(JSON.parse(line?.slice(BOOT_MARKER.length) ?? '')), executed: {} };
  } catch {
    return { runners: ['boot'], tests: [], executed: {} };
  }
}
