import type { Answer, ServiceRequest } from '../../model/run-time.ts';
import type { Attachments } from '../../model/stage.ts';
import type { TestResult } from '../../model/tests.ts';
import type { GateRun } from '../gate-run.ts';
import { type Difference, differences } from './differences.ts';

const SHOWN_PER_REQUEST = 10;
const SHOWN_LINES = 14;

/** A request is a test, and one that is sent again is numbered. */
export function idsOf(requests: readonly ServiceRequest[]): string[] {
  const seen = new Map<string, number>();
  return requests.map(({ method = 'GET', path }) => {
    const id = `${method} ${path}`;
    const times = (seen.get(id) ?? 0) + 1;
    seen.set(id, times);
    return times > 1 ? `${id} #${times}` : id;
  });
}

/** The gate as it stands once each request whose answer differs from the old build's has failed. */
export async function judgeBehaviour(
  before: GateRun,
  after: GateRun,
  attachments: Attachments,
): Promise<{ run: GateRun; mayBeTime: boolean }> {
  const [attempt] = after.attempts;
  const found = attempt.tests.map((_, index): Difference[] => {
    const olds = before.attempts.flatMap(({ answers }): Answer | [] => answers?.[index] ?? []);
    const now = attempt.answers?.[index];
    if (olds.length === 0) return [];
    return now ? differences(olds, now, after.ignored?.[index]) : [{ text: 'no answer came', mayBeTime: false }];
  });
  const tests = attempt.tests.map((test, index): TestResult => {
    const lines = (found[index] ?? []).slice(0, SHOWN_PER_REQUEST).map(({ text }) => `${test.id}: ${text}`);
    return lines.length > 0 ? { ...test, status: 'failed', message: lines.join('\n') } : test;
  });
  const lines = tests.flatMap(({ message }) => message?.split('\n') ?? []);
  if (lines.length === 0) return { run: { ...after, attempts: [attempt] }, mayBeTime: false };
  const serviceLog = new TextDecoder().decode(await attachments.attachment(attempt.log));
  const log = await attachments.attach([...lines, '', serviceLog].join('\n'));
  return {
    run: { ...after, attempts: [{ ...attempt, tests, log, exitCode: 1, failingLines: lines.slice(0, SHOWN_LINES) }] },
    mayBeTime: found.flat().every(({ mayBeTime }) => mayBeTime),
  };
}
