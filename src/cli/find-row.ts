import { basename, resolve } from 'node:path';
import type { Board } from '../board/board.ts';
import { DroverError } from '../model/errors.ts';

/** A row's id from its number, or from a target's path or name that only one row has. */
export async function findRow(board: Board, name: string): Promise<number> {
  if (/^#?\d{1,9}$/.test(name)) return (await board.row(Number(name.replace('#', '')))).row.id;
  const rows = (await board.list()).map(({ row }) => row);
  const [found, ...others] = rows.filter(
    ({ target }) => target === name || target === resolve(name) || basename(target, '.git') === name,
  );
  if (!found)
    throw new DroverError('unknown-row', `The board has no row ${name}.`, 'List the rows with: drover status');
  if (others.length === 0) return found.id;
  const ids = [found, ...others].map(({ id }) => id).join(', ');
  throw new DroverError('unknown-row', `${name} has several rows: ${ids}.`, 'Name one by its number.');
}
