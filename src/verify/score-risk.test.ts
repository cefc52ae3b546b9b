import { expect, test } from 'vitest';
import type { ChangedFile, Eyesight, GateComparison, GateKind } from '../model/evidence.ts';
import type { Finding, Risk } from '../model/finding.ts';
import { scoreRisk } from './score-risk.ts';

interface Situation {
  before?: Eyesight;
  after?: Eyesight;
  files?: ChangedFile[];
  gates?: GateComparison[];
  checked?: GateComparison[];
  findings?: Partial<Record<'baseline' | 'change' | 'evidence', Finding[]>>;
}

const sight = (coverage: number, basis: Eyesight['basis'] = 'tests'): Eyesight => ({
  ...{ basis, coverage, testsPassed: 10 },
  summary: `${basis} saw ${coverage}`,
});
const blind = sight(0, 'none');
const edit = (path: string, added = 1, removed = 1): ChangedFile => ({ path, added, removed });
const judged = (kind: GateKind, verdict: GateComparison['verdict']): GateComparison[] => [
  { name: kind, kind, verdict, counts: {}, tests: [], failingLines: [] },
];
const PINS = ['.nvmrc', 'package.json', 'Dockerfile', '.github/workflows/test.yml'].map((path) => edit(path));

function score(situation: Situation): ReturnType<typeof scoreRisk> {
  const { before = sight(0.9), after = before, files = PINS, gates = judged('test', 'passes') } = situation;
  const { baseline = [], change = [], evidence = [] } = situation.findings ?? {};
  const commits = { base: 'base', head: 'head' };
  const toolchain = { node: '24.0.0', packageManager: 'npm 11.0.0', why: 'asked for' };
  return scoreRisk({
    eyesight: before,
    baseline: { commit: 'base', toolchain, gates: [], findings: baseline, runs: 'runs' },
    change: { ...commits, files, replaces: null, findings: change, bundle: 'bundle', diff: 'diff' },
    evidence: { ...commits, toolchain, gates, regressed: false, eyesight: after, findings: evidence },
    checks: situation.checked && { ...commits, state: 'green', flaky: false, summary: '', gates: situation.checked },
  });
}

test.each<[string, Risk, Situation]>([
  ['good coverage', 1, {}],
  ['a large lockfile refresh', 1, { files: [...PINS, edit('package-lock.json', 3000, 3000)] }],
  [
    'pins beside the tests',
    1,
    { files: [edit('test/Dockerfile'), edit('tests/e2e/.nvmrc'), edit('test/compose.yml')] },
  ],
  ['fair coverage', 2, { before: sight(0.4) }],
  ['plain assert scripts', 2, { before: sight(0.9, 'output') }],
  ['a runner that is read on one side only', 2, { before: sight(0.9, 'output'), after: sight(0.9) }],
  ['a linter that already fails', 2, { gates: judged('lint', 'already-failing') }],
])('a pins-only change to a tested repository with %s scores %i', (_, risk, situation) => {
  expect(score(situation).risk).toBe(risk);
});

test.each<[string, Risk, string, Situation]>([
  ['no eyesight', 5, 'no-eyesight', { before: blind, gates: [] }],
  ['no eyesight but a build', 4, 'no-eyesight', { before: blind, gates: judged('build', 'passes') }],
  ['no eyesight before', 5, 'no-eyesight', { before: blind, after: sight(1) }],
  ['no eyesight after', 5, 'no-eyesight', { after: blind }],
  ['low coverage before', 3, 'low-coverage', { before: sight(0.2), after: sight(0.9) }],
  ['low coverage after', 3, 'low-coverage', { after: sight(0.2) }],
  ['tests that already fail', 3, 'baseline-failure', { gates: judged('test', 'already-failing') }],
  ['a build that already fails', 3, 'baseline-failure', { gates: judged('build', 'already-failing') }],
  ['a flaky gate', 3, 'flaky', { gates: judged('test', 'flaky') }],
  ['a gate that is flaky in the checks', 3, 'flaky', { checked: judged('test', 'flaky') }],
  [
    'a gate that seemed fixed and fails again in the checks',
    3,
    'flaky',
    { gates: judged('test', 'fixed'), checked: judged('test', 'already-failing') },
  ],
  ['a regression', 5, 'regression', { gates: judged('build', 'regressed') }],
  ['a small change to code', 2, 'size', { files: [edit('src/index.ts')] }],
  ['a large change', 3, 'size', { files: [edit('src/index.ts', 300, 200)] }],
  ['a change to very many files', 4, 'size', { files: Array.from({ length: 101 }, (_, n) => edit(`src/${n}.js`)) }],
  ['an edit to a test', 3, 'tests-changed', { files: [edit('src/a.test.ts')] }],
  ['a line added to a test, which may be a `return`', 3, 'tests-changed', { files: [edit('test/a.js', 1, 0)] }],
  ["an edit to a test's expected output", 3, 'tests-changed', { files: [edit('test/expected.json')] }],
  ['a native addon', 3, 'addon', { findings: { baseline: [{ code: 'addon', message: 'sharp', risk: 3 }] } }],
  ['a pin left for a person', 3, 'pin', { findings: { change: [{ code: 'pin', message: 'x', needsPerson: true }] } }],
])('%s scores %i, with the reason %s first', (_, risk, code, situation) => {
  const scored = score(situation);
  expect([scored.risk, scored.riskReasons[0]?.code]).toEqual([risk, code]);
});

test('a finding that is made twice is listed once, at its higher level', () => {
  const finding = { code: 'churn', message: 'Packages moved.' };
  const { risk, riskReasons } = score({ findings: { change: [{ ...finding, risk: 4 }], evidence: [finding] } });
  expect(risk).toBe(4);
  expect(riskReasons.filter(({ code }) => code === 'churn')).toHaveLength(1);
});
