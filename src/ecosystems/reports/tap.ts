import { inspect } from 'node:util';
import { Parser, type Result } from 'tap-parser';
import { failureMessage } from './failure-message.ts';
import { cutShort, type Outcome } from './outcome.ts';

type TapOutcome = Omit<Outcome, 'runner' | 'file'>;

const VERSION = /^TAP version \d+\s*$/;
const PLAN = /^1\.\.\d+/;
const POINT = /^(not )?ok\b/;
const NOT_A_HEADING = /^(Subtest\b|time=|(tests|pass|fail|skip|todo)\s+\d+$|ok$|failed \d+ |\{)/;
const SCRIPT = /^(\S+|\/.*)\.[cm]?[jt]sx?$/;
// The parser keeps some hundred bytes for each line.
const MAX_LINES = 120_000;
// It also recurses once for each level of indentation.
const TOO_DEEP = /^\s{200}/;

/** The tests in a text that holds any number of TAP streams, among other output. */
export function readTap(text: string, file: string): Outcome[] {
  const lines = text.split(/\r?\n/, MAX_LINES + 1);
  const outcomes = streamsOf(lines)
    .flatMap(readStream)
    .map((outcome) => ({ ...outcome, runner: 'tap', file }));
  return lines.length > MAX_LINES && outcomes.length > 0 ? [...outcomes, cutShort('tap', file)] : outcomes;
}

function streamsOf(lines: string[]): string[][] {
  const streams: string[][] = [];
  let current: string[] = [];
  let points = 0;
  let planned = false;
  const close = () => {
    // A line that merely starts with "ok" is not TAP.
    const isTap = current.some((line) => VERSION.test(line) || PLAN.test(line));
    const failsLate = streams.length > 0 && current.some((line) => line.startsWith('not ok'));
    if (isTap || failsLate) streams.push(current);
    current = [];
    points = 0;
    planned = false;
  };
  for (const line of lines) {
    if (VERSION.test(line) || (planned && PLAN.test(line))) close();
    planned ||= PLAN.test(line);
    if (!TOO_DEEP.test(line)) current.push(line.slice(0, 2000));
    if (POINT.test(line)) points++;
    if (PLAN.test(line) && points > 0) close();
  }
  close();
  return streams;
}

function readStream(lines: string[]): TapOutcome[] {
  const parser = new Parser();
  const outcomes = readLevel(parser, true);
  parser.end(`${lines.join('\n')}\n`);
  const ending: TapOutcome = { titles: [], group: true, status: 'failed', message: 'The TAP stream is incomplete.' };
  return parser.results?.ok ? outcomes().tests : [...outcomes().tests, ending];
}

interface Level {
  tests: TapOutcome[];
  /** Why each of this level's own assertions failed. */
  failures: string[];
}

/** Listens to one level of nesting. The result is ready once the parser has ended. */
function readLevel(parser: Parser, outermost: boolean): () => Level {
  const tests: TapOutcome[] = [];
  const failures: string[] = [];
  let child: { name: string; level: () => Level } | undefined;
  // tape has no nesting: a comment names the test that the following assertions belong to.
  let heading: { title: string; points: Result[] } | undefined;

  const closeHeading = () => {
    if (heading?.points.length) {
      const reasons = heading.points.filter((point) => statusOf(point) === 'failed').map(explain);
      const skipped = heading.points.every((point) => statusOf(point) === 'skipped');
      tests.push(...testWith(heading.title, reasons.length > 0 ? 'failed' : skipped ? 'skipped' : 'passed', reasons));
    }
    heading = undefined;
  };
  const closeChild = (title: string, claimed: Outcome['status'], reason: string) => {
    const inner = child?.level() ?? { tests: [], failures: [] };
    const status = claimed === 'passed' && inner.failures.length > 0 ? 'failed' : claimed;
    child = undefined;
    const isFile = SCRIPT.test(title) && inner.tests.length > 0 && inner.failures.length === 0;
    if (isFile) tests.push({ titles: [title], status, group: true });
    else tests.push(...testWith(title, status, inner.failures.length > 0 ? inner.failures : [reason]));
    for (const test of inner.tests) tests.push({ ...test, titles: [title, ...test.titles] });
  };

  parser.on('child', (nested: Parser) => {
    closeHeading();
    child = { name: nested.name, level: readLevel(nested, false) };
  });
  parser.on('comment', (comment: string) => {
    const title = comment.replace(/^#/, '').trim();
    if (!outermost || title === '' || NOT_A_HEADING.test(title)) return;
    closeHeading();
    heading = { title, points: [] };
  });
  parser.on('assert', (point: Result) => {
    const status = statusOf(point);
    const isNodeTest = point.diag?.duration_ms !== undefined;
    if (isNodeTest && !child && SCRIPT.test(point.name) && status === 'passed') return; // A file with no tests.
    if (child || isNodeTest) closeChild(point.name, status, explain(point));
    else if (heading) heading.points.push(point);
    else if (outermost || status === 'skipped') closeChild(point.name || '(unnamed)', status, explain(point));
    else if (status === 'failed') failures.push(explain(point));
  });

  return () => {
    closeHeading();
    if (child) closeChild(child.name, 'failed', 'The test did not finish.');
    return { tests, failures };
  };
}

/** Each failure after the first is a result of its own, or a test that already fails would hide a new one. */
function testWith(title: string, status: Outcome['status'], [message, ...further]: string[]): TapOutcome[] {
  return [
    { titles: [title], status, message },
    ...(status === 'failed' ? further.slice(0, 1000) : []).map((reason, index) => ({
      titles: [title, `failed assertion ${index + 2}`],
      status,
      message: reason,
    })),
  ];
}

function statusOf({ ok, skip, todo }: Result): Outcome['status'] {
  return skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
}

function explain({ ok, name, diag }: Result): string {
  if (ok) return '';
  const details = ['error', 'diff', 'expected', 'wanted', 'actual', 'found', 'stack']
    .filter((key) => diag?.[key] !== undefined)
    .map((key) => `${key}: ${typeof diag[key] === 'string' ? diag[key] : inspect(diag[key])}`);
  return failureMessage([name, ...details].join('\n'));
}
