import { AsyncResource } from 'node:async_hooks';
import { intercept } from '../intercept.ts';
import type { Report } from '../recorder.ts';
import { entryFile, isTestRunnerParent } from '../role.ts';
import type { RunnerContext } from './context.ts';

/** Node's internal `Test`, in the fields that every version since 16.17 has. */
interface NodeTest {
  name: string;
  parent: NodeTest | null;
  passed: boolean;
  skipped: boolean;
  isTodo: boolean;
  /** Only in recent versions, which then call the test's failure a pass. */
  expectFailure?: unknown;
  error?: { failureType?: string; cause?: unknown } | null;
  loc?: { file?: string };
}

const runner = 'node:test';

/**
 * Reporters differ between versions, and adding one would displace the repository's own. But every test is an
 * AsyncResource, which leads to the class that all tests share.
 */
export function watchNodeTest(context: RunnerContext): void {
  if (process.env.NODE_TEST_CONTEXT && !isTestRunnerParent()) {
    context.recorder.answerFor(runner, entryFile());
    context.recorder.testsBegin();
  }
  const stop = intercept<object>(AsyncResource.prototype, 'runInAsyncScope', {
    before(resource) {
      if (!('subtests' in resource && 'postRun' in resource)) return;
      stop();
      let shared: object = resource;
      while (Object.getPrototypeOf(shared) !== AsyncResource.prototype) shared = Object.getPrototypeOf(shared);
      watchTests(shared, context)(resource as unknown as NodeTest);
    },
  });
}

/** Returns what to call for a test that had started before the class was known. */
function watchTests(prototype: object, { recorder }: RunnerContext): (test: NodeTest) => void {
  const entry = entryFile();
  const reports = new WeakMap<NodeTest, Report>();
  const inParent = isTestRunnerParent();

  const reportOf = (test: NodeTest): Report | undefined => {
    if (!test.parent || test.constructor.name === 'TestHook') return undefined;
    let report = reports.get(test);
    if (report) return report;
    if (standsForFile(test, inParent)) {
      report = recorder.test({ runner, file: test.name, titles: [], group: true });
    } else {
      if (!inParent) recorder.answerFor(runner, entry);
      recorder.testsBegin();
      const file = inParent ? test.loc?.file : entry;
      report = recorder.test({ runner, file, titles: titlesOf(test), group: test.constructor.name === 'Suite' });
    }
    reports.set(test, report);
    return report;
  };
  const started = (test: NodeTest) => reportOf(test)?.('running');

  intercept(prototype, 'run', { before: started });
  intercept<NodeTest>(prototype, 'finalize', {
    before(test) {
      if ('filtered' in test && test.filtered) return reportOf(test)?.('skipped');
      // A file's own process knows better why it failed.
      const why = standsForFile(test, inParent) ? undefined : reasonOf(test);
      const excused = test.skipped || test.isTodo || (test.expectFailure && test.passed);
      reportOf(test)?.(excused ? 'skipped' : test.passed ? 'passed' : 'failed', why);
    },
  });
  return started;
}

/** Before Node 18.16, `node --test` wrapped each file in an ordinary test, and tests had no location. */
function standsForFile(test: NodeTest, inParent: boolean): boolean {
  return test.constructor.name === 'FileTest' || (inParent && !test.loc);
}

/** A test whose suite's hook failed says only that it was cancelled. */
function reasonOf({ error, parent }: NodeTest): unknown {
  const inherited = error?.failureType === 'cancelledByParent' && parent ? reasonOf(parent) : undefined;
  return inherited ?? error?.cause ?? error;
}

function titlesOf(test: NodeTest): string[] {
  return test.parent ? titlesOf(test.parent).concat(test.name) : [];
}
