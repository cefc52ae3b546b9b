import type { Spend, StoredRun } from '../../board/runs.ts';
import { type Charge, dollars, type Role, type TranscriptEntry } from '../../model/spend.ts';
import { columns, counted, indent, oneLine, paint } from './text.ts';

export const ASSUMED_NOTE = '~ is at most: a price or a usage was not known, and a high figure stands in for it.';

export function totalOf(charges: readonly Charge[]): Charge {
  const sum = (field: Exclude<keyof Charge, 'assumed'>): number => charges.reduce((all, each) => all + each[field], 0);
  return {
    ...{ usd: Number(sum('usd').toPrecision(10)), assumed: charges.some(({ assumed }) => assumed) },
    ...{ inputTokens: sum('inputTokens'), cachedTokens: sum('cachedTokens'), outputTokens: sum('outputTokens') },
  };
}

export const costOf = ({ usd, assumed }: Charge): string => `${assumed ? '~' : ''}${dollars(usd)}`;

const figure = (count: number): string => count.toLocaleString('en');

export const tokensOf = ({ inputTokens, outputTokens }: Charge): string =>
  `${figure(inputTokens + outputTokens)} tokens`;

const taskOf = ({ role, step }: { role: Role; step: string }): string =>
  oneLine(role === step ? role : `${role}: ${step}`);

export function spendTable(spend: readonly Spend[]): string[] {
  const figures = (charge: Charge): string[] => [
    ...[charge.inputTokens, charge.cachedTokens, charge.outputTokens].map(figure),
    costOf(charge),
  ];
  const total = totalOf(spend);
  return [
    ...columns([
      ['step', 'model', 'runs', 'calls', 'tokens in', 'cached', 'out', 'cost'],
      ...spend.map((line) => [
        taskOf(line),
        oneLine(line.model),
        figure(line.runs),
        figure(line.calls),
        ...figures(line),
      ]),
      ['all', '', '', '', ...figures(total)],
    ]),
    ...(total.assumed ? [ASSUMED_NOTE] : []),
  ];
}

export function spendLine(spend: readonly Spend[]): string[] {
  const total = totalOf(spend);
  const runs = spend.reduce((sum, line) => sum + line.runs, 0);
  return runs === 0 ? [] : [`Models so far: ${counted(runs, 'run')}, ${tokensOf(total)}, ${costOf(total)}.`];
}

function headOf(run: StoredRun): string[] {
  const total = totalOf(run.calls);
  const use = `${counted(run.calls.length, 'call')}, ${tokensOf(total)}, ${(run.ms / 1000).toFixed(1)} s`;
  return [`run ${run.id}`, run.stage, taskOf(run), oneLine(run.agent), use, costOf(total)];
}

export function runLines(runs: readonly StoredRun[]): string[] {
  const lines = columns(runs.map(headOf)).flatMap((head, index) => [
    `  ${head}`,
    `      ${oneLine(runs[index]?.outcome ?? 'It has not ended.').slice(0, 300)}`,
  ]);
  return runs.some(({ calls }) => totalOf(calls).assumed) ? [...lines, `  ${ASSUMED_NOTE}`] : lines;
}

/** What a model wrote is indented, so that it cannot pass for a heading of Drover's. */
export function transcriptLines(run: StoredRun, entries: readonly TranscriptEntry[]): string[] {
  const titleOf = (entry: TranscriptEntry): string =>
    entry.type === 'tool' ? oneLine(`${entry.name}${entry.failed ? ' (failed)' : ''} ${entry.input}`) : '';
  return [
    paint('bold', `== ${headOf(run).join('  ')} ==`),
    ...entries.flatMap((entry) => [`[${entry.type}] ${titleOf(entry)}`.trimEnd(), indent(entry.text.trimEnd(), 4)]),
    `[outcome] ${oneLine(run.outcome ?? 'It has not ended.')}`,
    '',
  ];
}
