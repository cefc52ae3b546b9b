import { inspect } from 'node:util';
import { intercept } from '../intercept.ts';
import { ownFile } from '../own-file.ts';
import type { Report } from '../recorder.ts';
import { entryFile } from '../role.ts';
import type { RunnerContext } from './context.ts';

interface TapeTest {
  name?: string;
  _skip?: boolean;
  _todo?: boolean;
}

interface Assertion {
  ok: boolean;
  name?: string;
  skip?: unknown;
  todo?: unknown;
  at?: string;
  actual?: unknown;
  expected?: unknown;
}

interface Progress {
  file: string | undefined;
  titles: string[];
  report?: Report;
  passed: number;
  skipped: number;
  failed: number;
}

const runner = 'tape';

export function watchTape({ checkout, events, recorder }: RunnerContext): void {
  const tests = new WeakMap<TapeTest, Progress>();
  const unfinished = new Set<Report>();
  const declare = (test: TapeTest, file: string | undefined, parents: string[]) =>
    tests.set(test, { file, titles: parents.concat(test.name ?? '(anonymous)'), passed: 0, skipped: 0, failed: 0 });

  const hear = (test: TapeTest, progress: Progress, event: unknown, value: unknown) => {
    const { file, titles } = progress;
    progress.report ??= recorder.test({ runner, file, titles });
    const { report } = progress;
    if (event === 'test') {
      declare(value as TapeTest, file, titles);
    } else if (event === 'prerun') {
      unfinished.add(report);
      report('running');
    } else if (event === 'end') {
      unfinished.delete(report);
      report(test._skip || test._todo || (progress.skipped > 0 && progress.passed === 0) ? 'skipped' : 'passed');
    } else if (event === 'result' && typeof value === 'object') {
      const assertion = value as Assertion;
      if (assertion.skip || assertion.todo) progress.skipped++;
      else if (assertion.ok) progress.passed++;
      else if (++progress.failed === 1) report('failed', explain(assertion));
      else {
        // Or a test that already fails would hide a new failure.
        const further = titles.concat(`failed assertion ${progress.failed}`);
        recorder.test({ runner, file, titles: further })('failed', explain(assertion));
      }
    }
  };

  events.onLoad(/\/node_modules\/tape\/lib\/test\.js$/, ({ exports }) => {
    const { prototype } = exports as { prototype: object };
    const entry = entryFile();
    recorder.answerFor(runner, entry && ownFile(checkout, entry) ? entry : undefined);
    recorder.testsBegin();
    // The harness subscribes to a test as it is declared, while the declaring file is still on the stack.
    intercept<TapeTest>(prototype, 'on', {
      before(test) {
        // One that appears during another, and is not its subtest, belongs to a harness under test.
        if (!tests.has(test) && unfinished.size === 0) declare(test, callingFile(checkout), []);
      },
    });
    intercept<TapeTest>(prototype, 'emit', {
      before(test, [event, value]) {
        const progress = tests.get(test);
        if (progress) hear(test, progress, event, value);
      },
    });
  });
  events.onLoad(/\/node_modules\/tape\/lib\/results\.js$/, ({ exports }) => {
    let mainHarness: object | undefined;
    // But a test may also add another to the main harness.
    intercept<object>((exports as { prototype: object }).prototype, 'push', {
      before(harness, [test]) {
        mainHarness ??= harness;
        if (harness === mainHarness && !tests.has(test as TapeTest))
          declare(test as TapeTest, callingFile(checkout), []);
      },
    });
  });
  events.onExit((_, uncaught) => {
    if (uncaught) for (const report of unfinished) report('failed', uncaught);
  });
}

function callingFile(checkout: string): string | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = 30;
    Error.prepareStackTrace = (_, frames) => frames;
    const frames = new Error().stack as unknown as NodeJS.CallSite[];
    return frames.map((frame) => frame.getFileName() ?? '').find((file) => ownFile(checkout, file));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

function explain(assertion: Assertion): string {
  const show = (value: unknown) => inspect(value, { depth: 3, customInspect: false });
  const lines = [assertion.name ?? 'assertion failed'];
  if ('expected' in assertion) lines.push(`expected: ${show(assertion.expected)}`);
  if ('actual' in assertion) lines.push(`actual: ${show(assertion.actual)}`);
  if (assertion.at) lines.push(`at ${assertion.at}`);
  return lines.join('\n');
}
