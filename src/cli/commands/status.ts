import type { Board } from '../../board/board.ts';
import { toCsv } from '../../integrations/csv.ts';
import { ownersOf, type Row } from '../../model/row.ts';
import { dollars } from '../../model/spend.ts';
import { workforceOf } from '../../server/read/workers.ts';
import { migrationsNamed } from '../migrations-named.ts';
import { boardPlace, withBoard } from '../settings.ts';
import { causeLines } from '../views/causes.ts';
import { listed } from '../views/listed.ts';
import { pauseLines } from '../views/pause.ts';
import { countsLine } from '../views/summary.ts';
import { columns, oneLine, paintStatus, print } from '../views/text.ts';
import { workerLines } from '../views/workers.ts';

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

/** Shown where any row has one. */
const EXTRA_COLUMNS: Record<string, (row: Row) => string | undefined> = {
  cost: ({ costUsd }) => (costUsd === undefined ? undefined : dollars(costUsd)),
  pr: ({ pr }) => pr?.number?.toString(),
  wave: ({ wave }) => (typeof wave === 'number' ? String(wave) : undefined),
  health: ({ health }) => (typeof health === 'string' ? health : undefined),
  owners: (row) => ownersOf(row).slice(0, 3).join(' '),
};

async function unorderedIn({ orders, listen }: Board, migrations: readonly string[]): Promise<[number, string][]> {
  const found: [number, string][] = [];
  for (const name of listen ? migrations : []) {
    const why = `No run has named it. Run ${name} again, with no targets.`;
    for (const id of await orders.unordered(name)) found.push([id, why]);
  }
  return found;
}

export async function status(migration: string | undefined, format: { json?: boolean; csv?: boolean }): Promise<void> {
  const { stored, pauses, workers, declined, unordered, isShared } = await withBoard(async (board) => ({
    unordered: await unorderedIn(board, await migrationsNamed(board, migration)),
    ...(await workforceOf(board, await migrationsNamed(board, migration))),
    pauses: await pauseLines(board, await migrationsNamed(board, migration)),
    stored: await board.list(migration === undefined ? undefined : { migration }),
  }));
  const rows = stored.map(({ row }) => row);
  if (format.json)
    return print(JSON.stringify({ rows: rows.map(listed), workers: isShared ? workers : undefined }, null, 2));
  if (format.csv) return void process.stdout.write(toCsv(rows.map(listed), CSV_COLUMNS));
  if (rows.length === 0)
    return print(`The board in ${boardPlace()} has no rows. Try: drover demo`, ...workerLines(workers, declined));

  const extras = Object.entries(EXTRA_COLUMNS).filter(([, cellOf]) => rows.some(cellOf));
  const table = columns([
    ['row', 'migration', 'target', 'status', 'risk', ...extras.map(([title]) => title), 'reason'],
    ...rows.map((row) => [
      ...[String(row.id), row.migration, oneLine(row.key ? `${row.target} (${row.key})` : row.target)],
      ...[paintStatus(row.status), String(row.risk ?? '-')],
      ...extras.map(([, cellOf]) => oneLine(cellOf(row) || '-')),
      row.reason?.code ?? '',
    ]),
  ]);
  const held = stored.filter(
    ({ row, waits }) =>
      row.status === 'stuck' ||
      row.status === 'review' ||
      row.health === 'unknown' ||
      Object.values(waits).some(({ why }) => why),
  );
  print(
    ...table,
    '',
    ...causeLines(held),
    countsLine(rows.map((row) => row.status)),
    ...pauses,
    ...workerLines(workers, new Map([...declined, ...unordered])),
  );
}
