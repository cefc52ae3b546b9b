import type { Board } from '../../board/board.ts';
import type { Scope } from '../../board/scope.ts';
import type { Row } from '../../model/row.ts';
import { type Charge, dollars } from '../../model/spend.ts';
import { ASSUMED_NOTE, costOf, tokensOf, totalOf } from '../views/spend.ts';
import { columns, counted, nameOf, print } from '../views/text.ts';

const RESULTS = {
  repaired: 'repaired',
  'needs-person': 'green with an edit that a person must review',
  wrong: 'green and wrong, by the checkpoint',
  failed: 'not repaired',
  unfinished: "left out, as a provider, the run's budget or a question stopped them",
  'left-out': 'left out, as they needed no agent or had no baseline',
};

interface Measured extends Charge {
  row: Row;
  result: keyof typeof RESULTS;
  attempts: number;
}

function resultOf({ status, reason, change, evidence }: Row, attempts: number): Measured['result'] {
  const outage = reason?.code.startsWith('model-') || reason?.message.startsWith("The migration's budget");
  if (outage || status === 'queued' || status === 'baselined' || reason?.code === 'approval') return 'unfinished';
  if (attempts === 0) return 'left-out';
  if (status !== 'verified') return reason?.code === 'objectives-unmet' ? 'wrong' : 'failed';
  const findings = [...(change?.findings ?? []), ...(evidence?.findings ?? [])];
  return findings.some(({ needsPerson }) => needsPerson) ? 'needs-person' : 'repaired';
}

export async function printReport(
  board: Board,
  scope: Scope,
  { home, json }: { home: string; json?: boolean },
): Promise<void> {
  const rows: Measured[] = [];
  for (const listed of await board.list(scope)) {
    const [{ row }, runs] = [await board.row(listed.row.id), await board.runs.of(listed.row.id)];
    const attempts = runs.filter(({ role, calls }) => role !== 'judge' && calls.length > 0).length;
    rows.push({ row, attempts, result: resultOf(row, attempts), ...totalOf(runs.flatMap(({ calls }) => calls)) });
  }
  const count = (wanted: string): number => rows.filter(({ result }) => result === wanted).length;
  const [total, repaired, tried] = [
    totalOf(rows),
    count('repaired'),
    rows.length - count('left-out') - count('unfinished'),
  ];
  if (tried === 0 || count('unfinished') > 0) process.exitCode ??= 1;
  if (json) {
    const listed = rows.map(({ row: { id, target, reason, risk }, ...rest }) => {
      return { id, target, reason: reason?.code ?? null, risk: risk ?? null, ...rest };
    });
    const rates = {
      successRate: tried > 0 ? repaired / tried : null,
      usdPerRepair: repaired > 0 ? total.usd / repaired : null,
    };
    return print(JSON.stringify({ tried, repaired, ...rates, ...total, home, rows: listed }, null, 2));
  }
  print(
    ...columns([
      ['row', 'repository', 'result', 'attempts', 'use', 'cost', 'reason'],
      ...rows.map((measured) => {
        const { row, result, attempts } = measured;
        return [
          String(row.id),
          nameOf(row),
          result,
          String(attempts),
          tokensOf(measured),
          costOf(measured),
          row.reason?.code ?? '',
        ];
      }),
    ]),
    '',
    ...Object.entries(RESULTS).flatMap(([result, words]) => (count(result) > 0 ? `${count(result)} ${words}` : [])),
    `Success: ${repaired} of ${counted(tried, 'row')}${tried > 0 ? ` (${Math.round((repaired / tried) * 100)}%)` : ''}.`,
    `Cost: ${costOf(total)} and ${tokensOf(total)}${repaired > 0 ? `, or ${dollars(total.usd / repaired)} a repair` : ''}.`,
    ...(total.assumed ? [ASSUMED_NOTE] : []),
    `Read a row with: DROVER_HOME=${home} drover show <row> --transcript`,
  );
}
