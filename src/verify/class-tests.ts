import type { TestClass } from '../model/evidence.ts';
import type { TestStatus } from '../model/tests.ts';
import { type Observed, passed } from './gate-run.ts';

export interface ClassedTest {
  id: string;
  class: TestClass;
  message?: string;
}

/** A test's status in each attempt, and a failure for each that the runner retried. `undefined` where it did not appear. */
type History = (TestStatus | undefined)[];

export const BLOCKING: readonly TestClass[] = ['regressed', 'vanished', 'newly-skipped'];

/** Classes every test that ran on either side. Those skipped on both are left out. */
export function classTests(before: readonly Observed[], after: readonly Observed[]): ClassedTest[] {
  const [earlier, later] = [histories(before), histories(after)];
  const messages = new Map<string, string>();
  for (const { id, message, retried } of after.flatMap(({ tests }) => tests)) {
    if (message || retried) messages.set(id, message ?? 'It passed only when the runner tried it again.');
  }
  const gained = [...later].some(([id, history]) => !earlier.has(id) && history.includes('passed'));
  // Names that hold a time or a random value differ on every run, so only their number can be compared.
  const namesVary = [...before, ...after].every(passed) && fewestPassed(after) >= fewestPassed(before);
  return [...new Set([...earlier.keys(), ...later.keys()])].flatMap((id) => {
    const [was, is] = [earlier.get(id) ?? [undefined], later.get(id) ?? [undefined]];
    if (namesVary && was.includes(undefined) && !later.has(id)) return [];
    const testClass = classOf(was, is, gained);
    return testClass ? [{ id, class: testClass, message: messages.get(id) }] : [];
  });
}

function classOf(before: History, after: History, gained: boolean): TestClass | undefined {
  const always = (history: History, status?: TestStatus): boolean => history.every((each) => each === status);
  if (!before.includes('passed') && !before.includes('failed')) {
    if (after.includes('failed')) return 'regressed';
    return after.includes('passed') ? 'passes' : undefined;
  }
  if (!after.includes('passed') && !after.includes('failed')) {
    if (after.includes('skipped')) return 'newly-skipped';
    // A file that crashed at load counts as one failure, which gives way to its tests once it loads.
    return gained && !before.includes('passed') ? 'fixed' : 'vanished';
  }
  // Passing on a retry does not excuse a test that was steady.
  if (always(before, 'passed')) return always(after, 'passed') ? 'passes' : 'regressed';
  if (before.includes('passed')) return after.includes('passed') ? 'flaky' : 'regressed';
  if (always(after, 'passed')) return 'fixed';
  return after.includes('passed') ? 'flaky' : 'already-failing';
}

function histories(attempts: readonly Observed[]): Map<string, History> {
  const byId = new Map<string, History>();
  for (const [index, { tests }] of attempts.entries()) {
    for (const { id, status, retried } of tests) {
      const history = byId.get(id) ?? attempts.map(() => undefined);
      history[index] = status;
      if (retried) history.push('failed');
      byId.set(id, history);
    }
  }
  return byId;
}

function fewestPassed(attempts: readonly Observed[]): number {
  return Math.min(...attempts.map(({ tests }) => tests.filter(({ status }) => status === 'passed').length));
}
