import { intercept } from '../intercept.ts';
import type { Recorder, Report } from '../recorder.ts';
import type { RunnerContext } from './context.ts';

interface FileResult {
  testFilePath: string;
  displayName?: string | { name: string };
  failureMessage?: string | null;
  testExecError?: unknown;
  testResults: CaseResult[];
}

interface CaseResult {
  ancestorTitles: string[];
  title: string;
  status: string;
  failureMessages: string[];
  /** Declared with `test.failing`, so Jest calls its failure a pass. Told since Jest 30. */
  failing?: boolean;
  invocations?: number;
}

// Every version sums up its results with these helpers, in the main process, whatever the reporters are.
const RESULT_HELPERS =
  /\/node_modules\/(@jest\/test-result\/build\/index|jest-cli\/build\/test_?[rR]esult_?[hH]elpers)\.js$/;

export function watchJest({ events, recorder }: RunnerContext): void {
  events.onLoad(RESULT_HELPERS, (module) => {
    // The exports are getters that cannot be redefined, so they are copied.
    const helpers = Object.defineProperty(Object.assign({}, module.exports), '__esModule', { value: true });
    intercept(helpers, 'makeEmptyAggregatedTestResult', { before: () => recorder.testsBegin() });
    intercept(helpers, 'addResult', { before: (_, [, result]) => record(recorder, result as FileResult) });
    module.exports = helpers;
  });
}

function record(recorder: Recorder, result: FileResult): void {
  const { testFilePath: file, displayName } = result;
  const project = displayName ? [typeof displayName === 'string' ? displayName : displayName.name] : [];
  for (const each of result.testResults) {
    const report = recorder.test({ runner: 'jest', file, titles: project.concat(each.ancestorTitles, each.title) });
    report(statusOf(each), each.failureMessages[0]);
  }
  const report = recorder.test({ runner: 'jest', file, titles: project, group: !result.testExecError });
  report(result.testExecError ? 'failed' : 'passed', result.failureMessage ?? result.testExecError);
}

function statusOf({ status, failing, invocations = 1 }: CaseResult): Parameters<Report>[0] {
  if (status === 'failed') return status;
  if (status !== 'passed' || failing) return 'skipped';
  return invocations > 1 ? 'passed-on-retry' : 'passed';
}
