import type { Board } from '../../board/board.ts';
import { DroverError } from '../../model/errors.ts';
import type { Row } from '../../model/row.ts';
import { findRow } from '../find-row.ts';
import { withBoard } from '../settings.ts';
import { rowPage } from '../views/row-page.ts';
import { paint, plain, print } from '../views/text.ts';
import { listed } from './status.ts';

const textOf = async (board: Board, id: string): Promise<string> =>
  new TextDecoder().decode(await board.attachment(id));

export function show(name: string, { json, log }: { json?: boolean; log?: string }): Promise<void> {
  return withBoard(async (board) => {
    const stored = await board.row(await findRow(board, name));
    const { row } = stored;
    if (log !== undefined) return printLogs(board, row, log);
    const diff = row.change ? await textOf(board, row.change.diff) : null;
    const [awaited, events] = [await board.awaited(row.id), await board.events(row.id)];
    if (!json) return print(...rowPage({ ...stored, diff, awaited, events }));

    const { id, migration, target, key, kind, status, reason, ...cells } = row;
    const waitsFor = awaited.map((other) => other.id);
    print(
      JSON.stringify({ ...listed(row), key, kind, next: reason?.next ?? null, cells, waitsFor, diff, events }, null, 2),
    );
  });
}

async function printLogs(board: Board, { id, baseline, evidence, checks }: Row, gate: string): Promise<void> {
  const sides = Object.entries({
    'before the change': baseline?.gates.find(({ name }) => name === gate),
    'after the change': evidence?.gates.find(({ name }) => name === gate)?.after,
    'on a fresh checkout': checks?.gates.find(({ name }) => name === gate)?.after,
  });
  if (sides.every(([, run]) => !run)) {
    const names = baseline?.gates.map(({ name }) => name).join(', ');
    throw new DroverError('unknown-gate', `Row ${id} has run no gate named "${gate}".`, names && `It has: ${names}.`);
  }
  for (const [side, run] of sides) {
    if (run) print(paint('bold', plain(`== ${run.command}, ${side} ==`)), plain(await textOf(board, run.log)));
  }
}
