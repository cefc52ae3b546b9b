import type { Report } from '../recorder.ts';
import { onOutgoingMessage, workerThreads } from '../thread.ts';
import type { RunnerContext } from './context.ts';

interface AvaEvent {
  type: string;
  title?: string;
  skip?: boolean;
  todo?: boolean;
  knownFailing?: boolean;
  err?: { message?: string; stack?: string; formattedDetails?: Detail[]; values?: Detail[] };
  options?: { file?: string };
}

interface Detail {
  label: string;
  formatted: string;
}

const runner = 'ava';
const FILE_FAILURES = ['uncaught-exception', 'unhandled-rejection', 'internal-error', 'missing-ava-import'];

/** Each file runs in a worker, which sends AVA an `{ ava: event }` for everything that happens. */
export function watchAva({ events, recorder, saveCoverage }: RunnerContext): void {
  // A thread is given its file at birth, and a process in a message.
  let file: string | undefined = workerThreads()?.workerData?.options?.file;
  events.onMessage((message) => {
    file = eventOf(message)?.options?.file ?? file;
  });
  const reports = new Map<string, Report>();
  const reportOf = (title = ''): Report => {
    const report = reports.get(title) ?? recorder.test({ runner, file, titles: title ? [title] : [] });
    reports.set(title, report);
    return report;
  };

  onOutgoingMessage((message) => {
    const event = eventOf(message);
    if (!event) return;
    recorder.testsBegin();
    const { type, title } = event;
    if (type === 'selected-test') reportOf(title)(event.skip || event.todo ? 'skipped' : 'running');
    else if (type === 'test-passed') reportOf(title)(event.knownFailing ? 'skipped' : 'passed');
    else if (type === 'test-failed' || type === 'hook-failed') reportOf(title)('failed', explain(event));
    else if (FILE_FAILURES.includes(type)) reportOf()('failed', explain(event) || type);
    else if (type === 'touched-files' || type === 'worker-finished') saveCoverage();
  });
}

function eventOf(message: unknown): AvaEvent | undefined {
  return Object(message).ava;
}

function explain({ err }: AvaEvent): string {
  const details = (err?.formattedDetails ?? err?.values ?? []).map(({ label, formatted }) => `${label}\n${formatted}`);
  const stack = err?.stack ?? '';
  const summary = err?.message && !stack.includes(err.message) ? [err.message] : [];
  return summary.concat(details, stack).join('\n').trim();
}
