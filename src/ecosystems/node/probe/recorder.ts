import path from 'node:path';
import type { Journal } from './journal.ts';
import { filePath } from './own-file.ts';
import type { ProcessEvents } from './process-events.ts';
import { NESTED_VARIABLE, type TestRecord } from './protocol.ts';

export interface TestName {
  runner: string;
  /** An absolute path or a `file:` URL, where the runner knows one. */
  file: string | undefined;
  titles: string[];
  group?: boolean;
}

/** Reports a test's state. The last report counts, except that a failure stays. */
export type Report = (status: TestRecord['status'], why?: unknown) => void;

export interface Recorder {
  test(name: TestName): Report;
  tap(file: string, text: string): void;
  /** Makes this process answer for a file: a crash, a hang or a failing exit is that file's failure. */
  answerFor(runner: string, file: string | undefined): void;
  /** From now on, a runner that this thread starts is the subject of a test. */
  testsBegin(): void;
}

const MESSAGE_LIMIT = 4000;

export function createRecorder(checkout: string, journal: Journal, events: ProcessEvents): Recorder {
  const directory = process.cwd();
  const relative = (file: string | undefined) =>
    path.relative(checkout, path.resolve(directory, filePath(file ?? '.')));
  let keys = 0;
  let answering = false;

  const test = ({ runner, file, titles, group }: TestName): Report => {
    const name = { key: keys++, runner, file: relative(file), titles: titles.map(String), group };
    return (status, why) => {
      const message = status === 'failed' && why ? explain(why).slice(0, MESSAGE_LIMIT) : undefined;
      journal(Object.assign({ type: 'test' as const, status, message }, name));
    };
  };

  return {
    test,
    tap: (file, text) => journal({ type: 'tap', file: relative(file), text }),
    answerFor(runner, file) {
      if (answering) return;
      answering = true;
      const report = test({ runner, file, titles: [], group: true });
      report('running');
      events.onExit((code, uncaught) => report(code === 0 ? 'passed' : 'failed', uncaught));
    },
    testsBegin() {
      process.env[NESTED_VARIABLE] = '1';
    },
  };
}

function explain(why: unknown): string {
  if (typeof why !== 'object' || why === null) return String(why);
  const { message, stack } = why as { message?: unknown; stack?: unknown };
  const summary = typeof message === 'string' ? message : '';
  if (typeof stack !== 'string') return summary;
  return stack.includes(summary) ? stack : `${summary}\n${stack}`;
}
