import type { Limit } from '../model/command.ts';
import type { CommandKind, GateComparison, TestClass } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import { BLOCKING, type ClassedTest, classTests } from './class-tests.ts';
import { type GateRun, type Observed, passed, summarize } from './gate-run.ts';
import type { GateSettings } from './run-gates.ts';

export const LIMIT_WORDS: Record<Limit, string> = {
  timeout: 'ran out of time',
  idle: 'hung, with no output and no work',
  output: 'printed more than the output limit',
  memory: 'took more than the memory limit',
};

const LISTED_PER_CLASS = 25;
/** With no runner to read, a run that executes or prints much less than before has stopped early. */
const EXECUTED_FLOOR = 0.75;
const OUTPUT_FLOOR = 0.5;
const MIN_TELLING_LINES = 30;
const NOTABLE_DROP = 0.1;
/** From here up, the shell says that a command could not start, or that a signal ended it. */
const ABNORMAL_EXIT = 126;

export function compareGates(before: readonly GateRun[], after: readonly GateRun[]): GateComparison[] {
  const named = (runs: readonly GateRun[], name: string): GateRun | undefined => runs.find((run) => run.name === name);
  // When nothing could be installed, that is the one cause: the other gates did not vanish.
  const stoppedAtInstall = after.length === 1 && !after[0]?.attempts.every(passed);
  const runs = [...(stoppedAtInstall ? [] : before), ...after];
  const unique = runs.filter(({ name }, index) => runs.findIndex((run) => run.name === name) === index);
  return unique.map((run) =>
    compareGate(run, named(before, run.name), named(after, run.name), stoppedAtInstall && before.length > 1),
  );
}

export function isRegression({ verdict }: GateComparison): boolean {
  return verdict === 'regressed' || verdict === 'vanished';
}

function compareGate(
  { name, kind }: GateRun,
  before: GateRun | undefined,
  after: GateRun | undefined,
  fatal: boolean,
): GateComparison {
  const tests = classTests(before?.attempts ?? [], after?.attempts ?? []);
  const counts: GateComparison['counts'] = {};
  const listed = tests.filter((test) => {
    const count = (counts[test.class] ?? 0) + 1;
    counts[test.class] = count;
    return test.class !== 'passes' && count <= LISTED_PER_CLASS;
  });
  const failure = after?.attempts.find((attempt) => !passed(attempt));
  // A migration gives these gates, so no change can remove one.
  const awaited = !after && (kind === 'behaviour' || kind === 'deploy');
  const absence = awaited ? 'did not run, as an earlier gate regresses' : 'no longer exists';
  const cause = fatal ? 'fails' : after ? regressionCause(before, after, tests) : absence;
  const [was, is] = [before && summarize(before), after && summarize(after)];
  const unsteady = counts.flaky || was?.result === 'flaky' || is?.result === 'flaky';
  const steadyVerdict = failure ? 'already-failing' : was?.result === 'failed' ? 'fixed' : 'passes';
  return {
    ...{ name, kind, cause, counts, before: was, after: is, tests: awaited ? [] : listed },
    verdict: !after ? 'vanished' : cause ? 'regressed' : unsteady ? 'flaky' : steadyVerdict,
    failingLines: failure?.failingLines ?? [],
  };
}

/** Completes the sentence "The gate …", or gives nothing when it is no worse than before. */
function regressionCause(
  before: GateRun | undefined,
  after: GateRun,
  tests: readonly ClassedTest[],
): string | undefined {
  const earlier = before?.attempts ?? [];
  const limit = after.attempts.find(
    ({ endedBy }) => endedBy && !earlier.some((old) => old.endedBy === endedBy),
  )?.endedBy;
  const wavered = after.attempts.some((attempt) => !passed(attempt) || attempt.tests.some(({ retried }) => retried));
  const onRetry = wavered && after.attempts.some(passed) ? ', and passed only on a retry' : '';
  const lost = BLOCKING.flatMap((testClass) => describeLoss(tests, testClass));
  if (limit) return LIMIT_WORDS[limit];
  if (after.kind === 'behaviour') {
    const { length } = tests.filter((test) => BLOCKING.includes(test.class));
    return length > 0 ? `gets a different answer to ${length} request${length === 1 ? '' : 's'}` : undefined;
  }
  if (lost.length > 0) return `has ${lost.join(', ')}${onRetry}`;

  const [latest] = after.attempts;
  const failed = !after.attempts.every(passed);
  const clean =
    earlier.every(({ exitCode }) => exitCode === 0) && after.attempts.some(({ exitCode }) => exitCode !== 0);
  if (failed && (clean || earlier.every(passed))) return `fails${onRetry}`;
  if (earlier.some(passed) && !after.attempts.some(passed)) return 'fails every time, and used to pass at times';
  const [first] = earlier;
  if (!first) return undefined;
  // A boot check, or a runner that reports no test, says nothing of why it failed.
  if (after.kind === 'test' && latest.tests.length > 0 && first.tests.length > 0) return undefined;
  if (failed) {
    const kinds = Object.keys(latest.errors).filter((error) => earlier.every((old) => isNewError(error, latest, old)));
    const { exitCode } = latest;
    if (exitCode >= ABNORMAL_EXIT && earlier.every((old) => old.exitCode !== exitCode)) {
      kinds.push(`exit status ${exitCode}`);
    }
    if (kinds.length > 0) return `fails in a new way (${kinds.slice(0, 3).join(', ')})`;
  }
  if (after.kind !== 'test' || (!failed && !passed(first))) return undefined;
  if (totalExecuted(latest) < totalExecuted(first) * EXECUTED_FLOOR) return 'executes much less of the code';
  const quieter = first.outputLines >= MIN_TELLING_LINES && latest.outputLines < first.outputLines * OUTPUT_FLOOR;
  return quieter ? 'prints much less, as if it had stopped early' : undefined;
}

function describeLoss(tests: readonly ClassedTest[], testClass: TestClass): string[] {
  const { length } = tests.filter((test) => test.class === testClass);
  return length > 0 ? [`${length} ${testClass.replace('-', ' ')} test${length === 1 ? '' : 's'}`] : [];
}

/** Node prints one error a varying number of times, so only the compiler's are counted. */
function isNewError(kind: string, latest: Observed, old: Observed): boolean {
  const [is = 0, was = 0] = [latest.errors[kind], old.errors[kind]];
  return kind.startsWith('TS') ? is > was : was === 0;
}

function totalExecuted({ executed }: Observed): number {
  return Object.values(executed).reduce((sum, share) => sum + share, 0);
}

/** What is no regression, and still weakens the comparison. */
export function doubtsAbout(before: readonly GateRun[], after: readonly GateRun[]): Finding[] {
  return after.flatMap(({ name, script, attempts: [latest] }): Finding[] => {
    const old = before.find((run) => run.name === name);
    if (!old) return [];
    if (old.script !== script) {
      return [
        { code: 'gate-changed', risk: 3, message: `The change alters the ${name} gate itself, to \`${script}\`.` },
      ];
    }
    const dropped = Object.entries(latest.runners.length > 0 ? {} : old.attempts[0].executed).find(
      ([file, share]) => share - (latest.executed[file] ?? 0) > NOTABLE_DROP,
    );
    const message = `The ${name} gate executes less of this file than before, and has no runner to say why.`;
    return dropped ? [{ code: 'less-executed', risk: 3, file: dropped[0], message }] : [];
  });
}

/** A misspelt command fails on both sides in every repository, and would pass for a failure that each already had. */
export function doubtsAboutOwnGates(gates: readonly GateRun[], settings: GateSettings): Finding[] {
  const showsSomething = (attempt: Observed): boolean =>
    passed(attempt) || attempt.tests.some(({ status }) => status === 'passed');
  return gates
    .filter(({ kind, command }) => (settings[kind as CommandKind] || undefined)?.command === command)
    .filter(({ attempts }) => !attempts.some(showsSomething))
    .map(({ name, attempts: [{ failingLines }] }) => {
      const message =
        `The migration's own ${name} gate fails before and after the change. ${failingLines.at(-1) ?? ''}`.trim();
      return { code: 'own-gate-fails', message, needsPerson: true };
    });
}
