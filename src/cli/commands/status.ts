import { stringify } from 'csv-stringify/sync';
import type { Board } from '../../board/board.ts';
import { DroverError } from '../../model/errors.ts';
import type { Row } from '../../model/row.ts';
import { dollars } from '../../model/spend.ts';
import { homeDir, withBoard } from '../settings.ts';
import { causeLines, signatureOfRow } from '../views/causes.ts';
import { countsLine } from '../views/summary.ts';
import { columns, oneLine, paintStatus, print } from '../views/text.ts';

export function listed(row: Row) {
  const { id, migration, target, status, reason, risk, branch, costUsd } = row;
  return {
    ...{ id, migration, target, status },
    reason: reason ? { code: reason.code, message: reason.message } : null,
    ...{ risk: risk ?? null, branch: branch ?? null, costUsd: costUsd ?? 0 },
    signature: signatureOfRow(row),
  };
}

const CSV_COLUMNS = [
  'id',
  'migration',
  'target',
  'status',
  'reason.code',
  'reason.message',
  'risk',
  'branch',
  'costUsd',
];

/** That one, or with no name all of them. */
export async function migrationsNamed(board: Board, name: string | undefined): Promise<string[]> {
  const known = await board.migrations();
  if (name === undefined) return known;
  if (known.includes(name)) return [name];
  const next = known.length > 0 ? `It has: ${known.join(', ')}.` : undefined;
  throw new DroverError('unknown-migration', `The board has no migration ${name}.`, next);
}

export async function status(migration: string | undefined, format: { json?: boolean; csv?: boolean }): Promise<void> {
  const stored = await withBoard(async (board) => {
    await migrationsNamed(board, migration);
    return board.list(migration === undefined ? undefined : { migration });
  });
  const rows = stored.map(({ row }) => row);
  if (format.json) return print(JSON.stringify({ rows: rows.map(listed) }, null, 2));
  if (format.csv) {
    return void process.stdout.write(
      stringify(rows.map(listed), { header: true, columns: CSV_COLUMNS, escape_formulas: true }),
    );
  }
  if (rows.length === 0) return print(`The board in ${homeDir()} has no rows. Try: drover demo`);

  const costs = rows.some(({ costUsd }) => costUsd !== undefined);
  const table = columns([
    ['row', 'migration', 'target', 'status', 'risk', ...(costs ? ['cost'] : []), 'reason'],
    ...rows.map((row) => [
      ...[String(row.id), row.migration, oneLine(row.key ? `${row.target} (${row.key})` : row.target)],
      ...[paintStatus(row.status), String(row.risk ?? '-')],
      ...(costs ? [row.costUsd === undefined ? '-' : dollars(row.costUsd)] : []),
      row.reason?.code ?? '',
    ]),
  ]);
  const held = stored.filter(
    ({ row, waits }) => row.status === 'stuck' || row.status === 'review' || waits.migrate?.kind === 'later',
  );
  print(...table, '', ...causeLines(held), countsLine(rows.map((row) => row.status)));
}
