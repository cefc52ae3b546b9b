import { intercept } from '../intercept.ts';
import type { Recorder, Report } from '../recorder.ts';
import { entryFile } from '../role.ts';
import type { RunnerContext } from './context.ts';

/** A test, hook or suite. In parallel mode it is a copy that keeps only some of these. */
interface Runnable {
  title: string;
  file?: string;
  parent?: Runnable;
  titlePath?(): string[];
  currentRetry?(): number;
}

const runner = 'mocha';
const OUTCOMES: Record<string, Parameters<Report>[0] | undefined> = {
  pass: 'passed',
  fail: 'failed',
  pending: 'skipped',
};

export function watchMocha({ events, recorder }: RunnerContext): void {
  events.onLoad(/\/node_modules\/mocha\/lib\/runner\.c?js$/, ({ exports }) => {
    // A file that throws while loading ends Mocha before there is a Runner.
    if (/\/mocha\/(bin|lib\/cli)\//.test(entryFile() ?? '')) recorder.answerFor(runner, undefined);

    const Runner = (typeof exports === 'function' ? exports : Object(exports).Runner) as { prototype: object };
    const listen = listener(recorder);
    let outermost: object | undefined;
    let ended = true;
    intercept<object>(Runner.prototype, 'emit', {
      before(self, [event, runnable, error]) {
        // A Runner that starts while another is at work is the subject of a test.
        if (event === 'start' && ended) {
          outermost = self;
          ended = false;
          recorder.testsBegin();
        }
        if (self !== outermost) return;
        if (event === 'end') ended = true;
        else listen(String(event), runnable as Runnable, error);
      },
    });
  });
}

function listener(recorder: Recorder): (event: string, runnable: Runnable, error: unknown) => void {
  // By name, because a retry and each event of parallel mode bring a new object for the same test.
  const running = new Map<string, Report>();
  // A test can fail after it has passed, by calling `done` twice.
  const finished = new WeakMap<Runnable, Report>();

  return (event, runnable, error) => {
    const outcome = event === 'pass' && runnable.currentRetry?.() ? 'passed-on-retry' : OUTCOMES[event];
    if (event !== 'test' && !outcome) return;
    const titles = titlesOf(runnable);
    const file = runnable.file ?? runnable.parent?.file;
    const name = [file].concat(titles).join('\n');
    const report = finished.get(runnable) ?? running.get(name) ?? recorder.test({ runner, file, titles });
    report(outcome ?? 'running', error);
    if (outcome) {
      running.delete(name);
      finished.set(runnable, report);
    } else {
      running.set(name, report);
    }
  };
}

function titlesOf(runnable: Runnable): string[] {
  if (runnable.titlePath) return runnable.titlePath();
  return (runnable.parent ? titlesOf(runnable.parent) : []).concat(runnable.title || []);
}
