import type { GateComparison, GateSummary } from '../../model/evidence.ts';
import { isRegression, LIMIT_WORDS } from '../../verify/compare.ts';
import { columns, indent, oneLine, paint } from './text.ts';

const SHOWN_TESTS = 10;
const MESSAGE_LINES = 4;

function sideOf(gate: GateSummary | undefined): string {
  if (!gate) return '-';
  const { result, endedBy, exitCode, tests, runners, kind, durationMs } = gate;
  const outcome = endedBy ? LIMIT_WORDS[endedBy] : result === 'failed' ? `failed, exit ${exitCode}` : result;
  const counts = Object.entries(tests).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  const read =
    runners.length > 0 ? `${runners.join(', ')}: ${counts.join(', ') || 'nothing'}` : 'by output and coverage';
  return oneLine(
    `${outcome}${kind === 'test' || runners.length > 0 ? ` (${read})` : ''} ${(durationMs / 1000).toFixed(1)}s`,
  );
}

export function baselineTable(gates: readonly GateSummary[]): string[] {
  return columns(gates.map((gate) => [`  ${oneLine(gate.name)}`, sideOf(gate)]));
}

/** Each gate before and after, then the tests and lines behind every one that does not simply pass. */
export function comparisonLines(gates: readonly GateComparison[]): string[] {
  const table = columns([
    ['  gate', 'before', 'after', 'verdict'],
    ...gates.map((gate) => [
      `  ${oneLine(gate.name)}`,
      sideOf(gate.before),
      sideOf(gate.after),
      paint(isRegression(gate) ? 'red' : undefined, gate.verdict),
    ]),
  ]);
  return [...table, ...gates.filter(({ verdict }) => verdict !== 'passes').flatMap(detailsOf)];
}

function detailsOf({ name, cause, verdict, tests, counts, failingLines }: GateComparison): string[] {
  const tally = Object.entries(counts).map(([testClass, count]) => `${count} ${testClass}`);
  const worstFirst = [...tests].sort((a, b) => Number(b.class === 'regressed') - Number(a.class === 'regressed'));
  const shown = worstFirst.slice(0, SHOWN_TESTS);
  return [
    '',
    indent(`${name}: ${cause ?? verdict}${tally.length > 0 ? ` [${tally.join(', ')}]` : ''}`, 2),
    ...shown.flatMap(({ id, class: testClass, message }) => [
      `    ${testClass}: ${oneLine(id)}`,
      ...(message?.split('\n') ?? []).slice(0, MESSAGE_LINES).map((line) => indent(`| ${line}`, 6)),
    ]),
    ...(shown.some(({ message }) => message) ? [] : failingLines.map((line) => indent(`| ${line}`, 4))),
  ];
}
