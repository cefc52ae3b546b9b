import type { Attempt } from '../ecosystems/ecosystem.ts';
import type { GateKind } from '../model/evidence.ts';
import type { TestStatus } from '../model/tests.ts';
import { type GateRun, type Observed, observe } from './gate-run.ts';

export type Results = Record<string, TestStatus | undefined>;

/** An attempt from which no runner's results could be read. */
export function plain(attempt: Partial<Attempt> = {}): Observed {
  return observe({ exitCode: 0, output: '', durationMs: 1, runners: [], tests: [], executed: {}, ...attempt }, 'log');
}

/** An attempt with these results. A test with no status did not appear. */
export function ran(results: Results, attempt: Partial<Attempt> = {}): Observed {
  const tests = Object.entries(results).flatMap(([id, status]) => (status ? [{ id, status }] : []));
  const exitCode = tests.some(({ status }) => status === 'failed') ? 1 : 0;
  return plain({ runners: ['mocha'], tests, exitCode, ...attempt });
}

export function passing(count: number, name = 'test'): Results {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`${name} ${index}`, 'passed']));
}

export function gate(kind: GateKind, first = plain(), ...more: Observed[]): GateRun {
  return { name: kind, kind, command: `npm run ${kind}`, script: kind, attempts: [first, ...more] };
}
