import { stripVTControlCharacters } from 'node:util';
import type { Attempt, Gate } from '../ecosystems/ecosystem.ts';
import type { AttachmentId, GateSummary } from '../model/evidence.ts';
import type { Answer } from '../model/run-time.ts';
import type { TestStatus } from '../model/tests.ts';

/** An attempt with its output boiled down to what a comparison needs. */
export interface Observed extends Omit<Attempt, 'output'> {
  outputLines: number;
  /** How often each kind of error is named, such as `TypeError`, `ERR_REQUIRE_ESM` or `TS2345`. */
  errors: Record<string, number>;
  /** Node's deprecation warnings, by code. */
  deprecations: Record<string, string>;
  failingLines: string[];
  log: AttachmentId;
  /** Of a behaviour gate, in the order of its tests. */
  answers?: (Answer | null)[];
}

/** Every attempt of one gate on one commit. The first is the one that counts; the others tell flaky from broken. */
export interface GateRun extends Pick<Gate, 'name' | 'kind' | 'command' | 'script'> {
  /** The compound gate that this one is a part of. */
  partOf?: string;
  /** For each request of a behaviour gate, the parts of its answer that may differ. */
  ignored?: (readonly string[])[];
  attempts: [Observed, ...Observed[]];
}

/** AggregateError is no kind: newer Nodes call by that name the refused connection that older ones call an Error. */
const ERROR_KIND =
  /\b(?!AggregateError)(?:[A-Z][A-Za-z]{0,40}Error|ERR_[A-Z0-9_]{1,60}|TS\d{4,5}|MODULE_NOT_FOUND)\b|^Error(?=:)/gm;
const DEPRECATION = /\[(DEP\d{4})\] DeprecationWarning: (.{1,200})/g;
const TELLING_LINE = [/\b\w{0,40}Error\b|\berror\b[:[ ]|^\[ERROR\]/, /^\s*not ok\b|\bfail(ed|ing|ure)?\b|not found/i];
const MANAGER_NOISE = /^(npm (ERR!|error) ?(A complete log|\s+\/|$)|> |\s+at .*\(?(node:|internal\/))/;
const SHOWN_LINES = 14;
const MAX_LINE_LENGTH = 300;

export function observe({ output, ...attempt }: Attempt, log: AttachmentId): Observed {
  const plain = stripVTControlCharacters(output);
  const errors = new Map<string, number>();
  for (const [kind] of plain.matchAll(ERROR_KIND)) errors.set(kind, (errors.get(kind) ?? 0) + 1);
  return {
    ...attempt,
    outputLines: plain.split('\n').length,
    errors: Object.fromEntries(errors),
    deprecations: Object.fromEntries(Array.from(plain.matchAll(DEPRECATION), ([, code, text]) => [code, text])),
    failingLines: attempt.exitCode === 0 ? [] : failingLinesOf(plain),
    log,
  };
}

/** The lines around the first error, or else the last ones. */
export function failingLinesOf(output: string, linesBefore = 3): string[] {
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .filter((line) => line.trim() !== '' && !MANAGER_NOISE.test(line.slice(0, MAX_LINE_LENGTH)))
    .map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd());
  const isPass = (line: string): boolean => /^\s*(ok\b|[✓✔√]|#)/.test(line);
  const first = TELLING_LINE.map((pattern) => lines.findIndex((line) => pattern.test(line) && !isPass(line))).find(
    (index) => index >= 0,
  );
  return first === undefined
    ? lines.slice(-SHOWN_LINES)
    : lines.slice(Math.max(0, first - linesBefore)).slice(0, SHOWN_LINES);
}

/** A script can hide a failing test behind `|| true`, so the exit status alone does not decide. */
export function passed({ exitCode, tests }: Pick<Attempt, 'exitCode' | 'tests'>): boolean {
  return exitCode === 0 && tests.every(({ status }) => status !== 'failed');
}

export function summarize({ name, kind, command, attempts }: GateRun): GateSummary {
  const shown = attempts.find((attempt) => !passed(attempt)) ?? attempts[0];
  const { exitCode, endedBy, durationMs, runners, log } = shown;
  const count = (wanted: TestStatus): number => shown.tests.filter(({ status }) => status === wanted).length;
  return {
    ...{ name, kind, command, exitCode, endedBy, durationMs, runners, log },
    result: attempts.every(passed) ? 'passed' : attempts.some(passed) ? 'flaky' : 'failed',
    tests: { passed: count('passed'), failed: count('failed'), skipped: count('skipped') },
  };
}
