import type { RowEvent } from '../../board/board.ts';
import type { StoredRun } from '../../board/runs.ts';
import { OWN_CELLS } from '../../board/steering.ts';
import type { StoredRow } from '../../board/stored-row.ts';
import type { Ownership } from '../../integrations/owners/index.ts';
import type { Answer } from '../../migration/step-context.ts';
import type { Toolchain } from '../../model/evidence.ts';
import { PLANS_CELL } from '../../model/plan.ts';
import { IDENTITY_FIELDS, ownersOf, type Row } from '../../model/row.ts';
import type { Watching } from '../../stages/after/watch.ts';
import { isJob } from '../../verify/ci-standing.ts';
import { describeFinding } from '../../verify/describe.ts';
import { baselineTable, comparisonLines } from './gates.ts';
import { handOverSections, repairLines } from './hand-over.ts';
import { costOf, runLines, totalOf } from './spend.ts';
import { columns, indent, oneLine, paint, paintStatus, plain } from './text.ts';

interface RowPage extends StoredRow {
  diff: string | null;
  awaited: Row[];
  events: RowEvent[];
  runs: StoredRun[];
  answers: Record<string, Answer>;
  ownership?: Omit<Ownership, 'owners'>;
  watching?: Watching;
}

const DIFF_LINES = 400;
const SHOWN_EVENTS = 40;

function section(title: string, lines: readonly string[] | undefined): string[] {
  return lines && lines.length > 0 ? ['', paint('bold', title), ...lines] : [];
}

const describeToolchain = ({ node, packageManager, why, parts }: Toolchain): string =>
  parts ? [...new Set(parts.flatMap(({ tools }) => tools))].join(', ') : `Node ${node}, ${packageManager} (${why})`;

export function rowPage({ row, waits, diff, awaited, events, runs, answers, ownership, watching }: RowPage): string[] {
  const { id, target, key, status, reason, baseline, evidence, checks, change, risk, riskReasons, handOver } = row;
  const facts = Object.entries({
    migration: row.migration,
    base: row.base && `${row.base.branch} at ${row.base.commit.slice(0, 10)}`,
    change: change && `${change.head.slice(0, 10)}${row.head === change.head ? ` on ${row.branch}` : ', not pushed'}`,
    'pull request': row.pr?.number ? row.pr.address : undefined,
    owners: [ownersOf(row).join(', '), ownership?.source && `(${ownership.source})`, ...(ownership?.notes ?? [])]
      .filter(Boolean)
      .join(' '),
    revert: row.revertOrder?.why,
    released: row.pr?.released?.tag,
    before: baseline && describeToolchain(baseline.toolchain),
    after: evidence && describeToolchain(evidence.toolchain),
    cost: runs.length > 0 && costOf(totalOf(runs.flatMap(({ calls }) => calls))),
    eyesight: row.eyesight?.summary,
    checks: checks && `${checks.state}. ${checks.summary}`,
    'waits for': awaited.map((other) => `#${other.id} (${other.status})`).join(', '),
    ...Object.fromEntries(Object.entries(waits).map(([stage, { why }]) => [`${stage} waits`, why])),
    ...addedCells(row),
  });
  const findings = [baseline, change, evidence].flatMap((source) => source?.findings ?? []).map(describeFinding);
  return [
    [`#${id}`, oneLine(key ? `${target} (${key})` : target), paintStatus(status), reason?.code ?? '']
      .join('  ')
      .trimEnd(),
    ...[reason?.message, reason?.next].flatMap((text) => (text ? indent(text, 2) : [])),
    '',
    ...columns(facts.flatMap(([name, value]) => (value ? [[`  ${oneLine(name)}`, oneLine(value)]] : []))),
    ...(handOver
      ? handOverSections(handOver).flatMap(([title, lines]) => section(title, lines))
      : section('Repairs', change && repairLines(change.repairs))),
    ...section(`Agents (in full: drover show ${id} --transcript)`, runLines(runs)),
    ...Object.entries(answers).flatMap(([step, { value, lacks }]) =>
      section(`${lacks.length > 0 ? 'Partial answer' : 'Answer'}: ${oneLine(step)}`, [
        indent(JSON.stringify(value, null, 2), 2),
      ]),
    ),
    ...section('Gates', evidence ? comparisonLines(evidence.gates) : baseline && baselineTable(baseline.gates)),
    ...section(
      'CI',
      checks?.ci &&
        columns(checks.ci.jobs.map(({ name, state, url }) => [`  ${oneLine(name)}`, state, oneLine(url ?? '')])),
    ),
    ...section(
      'After the merge',
      watching &&
        columns(watching.readings.map(({ name, state, detail }) => [`  ${oneLine(name)}`, state, oneLine(detail)])),
    ),
    ...section(
      'Investigation',
      row.investigation === undefined
        ? []
        : [indent(typeof row.investigation === 'string' ? row.investigation : JSON.stringify(row.investigation), 2)],
    ),
    ...section(
      'Gates on a fresh checkout',
      checks?.state === 'red' || checks?.flaky ? comparisonLines(checks.gates.filter((gate) => !isJob(gate))) : [],
    ),
    ...section(
      `Risk ${risk}`,
      riskReasons?.map(({ level, message }) => `  ${level}  ${oneLine(message)}`),
    ),
    ...section('Findings', riskReasons ? [] : [...new Set(findings)].map((finding) => indent(finding, 2))),
    ...section('Diff', diff ? diffLines(diff) : []),
    ...section(
      'Events',
      columns(
        events
          .filter(({ action }) => action !== 'save')
          .slice(-SHOWN_EVENTS)
          .map(eventCells),
      ),
    ),
  ];
}

function addedCells(row: Row): Record<string, string> {
  const builtIn = [...OWN_CELLS, ...IDENTITY_FIELDS, 'status', 'risk', 'owners', 'investigation'];
  const added = Object.entries(row).filter(([name]) => !builtIn.includes(name) && !name.startsWith(PLANS_CELL));
  return Object.fromEntries(
    added.map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

function diffLines(diff: string): string[] {
  const lines = plain(diff).split('\n');
  const colourOf = (line: string) => (line.startsWith('+') ? 'green' : line.startsWith('-') ? 'red' : undefined);
  const rest = lines.length > DIFF_LINES ? [`… and ${lines.length - DIFF_LINES} more lines, which --json gives.`] : [];
  return [...lines.slice(0, DIFF_LINES).map((line) => paint(colourOf(line), line)), ...rest];
}

function eventCells({ at, actor, action, to, cells, why }: RowEvent): string[] {
  const what = [to ? `→ ${to}` : cells?.join(', '), why?.split('\n')[0]].filter(Boolean).join('  ');
  return [`  ${at.slice(0, 19).replace('T', ' ')}`, oneLine(actor), action, oneLine(what)];
}
