import type { Baseline, Change, Checks, Evidence, Eyesight, GateKind } from '../model/evidence.ts';
import type { Finding, Risk } from '../model/finding.ts';
import type { RiskReason } from '../model/row.ts';
import { isRegression } from './compare.ts';
import { describeFinding } from './describe.ts';
import { CODE, LOCKFILE } from './tamper/file-kind.ts';
import { OTHER_CODE } from './tamper/other-languages.ts';

interface RiskFacts {
  baseline: Baseline;
  /** The baseline's. */
  eyesight: Eyesight;
  change: Change;
  evidence: Evidence;
  checks?: Checks;
}

const TEST =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__)\/|(^|[/._-])(test|spec)s?\.([cm]?[jt]sx?|py|go|rs)$|(^|\/)(test_[^/]*|conftest)\.py$/;
/** Files that say which Node the tests run on, and not what they check. */
const PIN_FILE =
  /(^|\/)(\.nvmrc|\.node-version|\.tool-versions|package\.json|Dockerfile[^/]*|[^/]*\.[Dd]ockerfile|(docker-)?compose[^/]*\.ya?ml)$/;

/** A gate that fails on both sides can hide a new break behind the old one. This is how much that matters. */
const ALREADY_FAILING: Record<GateKind, Risk> = {
  install: 3,
  build: 3,
  test: 3,
  typecheck: 2,
  lint: 2,
  boot: 2,
  behaviour: 3,
  deploy: 3,
};

const reason = (level: Risk, code: string, message: string): RiskReason => ({ level, code, message });

/** The highest level that any rule gives. Reasons come worst first. */
export function scoreRisk(facts: RiskFacts): { risk: Risk; riskReasons: RiskReason[] } {
  const rules = [regressionRule, eyesightRule, baselineRule, flakinessRule, changeRule, findingsRule];
  const reasons = rules.flatMap((rule) => rule(facts)).sort((a, b) => b.level - a.level);
  const distinct = new Map<string, RiskReason>();
  for (const each of reasons) if (!distinct.has(each.message)) distinct.set(each.message, each);
  const riskReasons = [...distinct.values()];
  return { risk: riskReasons[0]?.level ?? 1, riskReasons };
}

/** A comparison sees only as well as its weaker side. */
export function weakerEyesight(before: Eyesight, after: Eyesight): Eyesight {
  if (after.basis === 'none') return after;
  if (before.basis === 'none') return { ...before, summary: `Before the change: ${before.summary}` };
  const weaker = before.coverage < after.coverage ? before : after;
  return before.basis === after.basis ? weaker : { ...weaker, basis: 'output' };
}

function regressionRule({ evidence }: RiskFacts): RiskReason[] {
  return evidence.gates.filter(isRegression).map(({ name }) => reason(5, 'regression', `The ${name} gate regresses.`));
}

function eyesightRule({ eyesight, evidence }: RiskFacts): RiskReason[] {
  const { basis, coverage, summary } = weakerEyesight(eyesight, evidence.eyesight);
  const others = evidence.gates.some(({ kind, verdict }) => ['build', 'boot'].includes(kind) && verdict === 'passes');
  if (basis === 'none') return [reason(others ? 4 : 5, 'no-eyesight', summary)];
  if (coverage < 0.25) return [reason(3, 'low-coverage', summary)];
  return [reason(coverage < 0.6 || basis === 'output' ? 2 : 1, 'eyesight', summary)];
}

function baselineRule({ evidence }: RiskFacts): RiskReason[] {
  return evidence.gates.flatMap(({ name, kind, verdict, counts }) => {
    if (verdict === 'fixed') return [reason(2, 'baseline-failure', `The ${name} gate failed before the change only.`)];
    if (verdict !== 'already-failing') return [];
    const tests = counts['already-failing'] ? ` (${counts['already-failing']} of its tests)` : '';
    return [
      reason(ALREADY_FAILING[kind], 'baseline-failure', `The ${name} gate fails before and after the change${tests}.`),
    ];
  });
}

function flakinessRule({ evidence, checks }: RiskFacts): RiskReason[] {
  const gates = [...evidence.gates, ...(checks?.gates ?? [])];
  const stillFails = (name: string): boolean =>
    gates.some((gate) => gate.name === name && gate.verdict === 'already-failing');
  return gates
    .filter(({ name, verdict }) => verdict === 'flaky' || (verdict === 'fixed' && stillFails(name)))
    .map(({ name }) => reason(3, 'flaky', `The ${name} gate passes on some runs only.`));
}

function changeRule({ change }: RiskFacts): RiskReason[] {
  const files = change.files.filter(({ path }) => !LOCKFILE.test(path));
  const lines = files.reduce((sum, { added, removed }) => sum + added + removed, 0);
  const code = files.filter(({ path }) => CODE.test(path) || OTHER_CODE.test(path));
  // An added line counts too: one `return` empties a test.
  const test = files.find(({ path }) => TEST.test(path) && !PIN_FILE.test(path));
  const size = `${lines} line${lines === 1 ? '' : 's'} in ${files.length} file${files.length === 1 ? '' : 's'}`;
  const level = lines > 2000 || code.length > 100 ? 4 : lines > 400 || code.length > 20 ? 3 : code.length > 0 ? 2 : 1;
  return [
    reason(level, 'size', `The change alters ${size}, ${code.length || 'none'} of them code.`),
    ...(test ? [reason(3, 'tests-changed', `The change alters the tests that judge it, such as ${test.path}.`)] : []),
  ];
}

function findingsRule({ baseline, change, evidence }: RiskFacts): RiskReason[] {
  // A project that no test covers matters only to a change in its folder.
  const isUntouched = ({ code, file }: Finding): boolean =>
    code.startsWith('part-') && file !== '.' && !change.files.some(({ path }) => path.startsWith(`${file}/`));
  return [...baseline.findings, ...change.findings, ...evidence.findings]
    .filter((finding) => !isUntouched(finding))
    .map((finding) => reason(finding.risk ?? (finding.needsPerson ? 3 : 1), finding.code, describeFinding(finding)));
}
