import { userInfo } from 'node:os';
import type { Board } from '../../board/board.ts';
import { type Command, valueFrom } from '../../board/steering.ts';
import { refuseTicketEdit } from '../../integrations/linear/ticket.ts';
import { DroverError } from '../../model/errors.ts';
import type { Row } from '../../model/row.ts';
import { serves } from '../../server/read/workers.ts';
import { findRow } from '../find-row.ts';
import { withBoard } from '../settings.ts';
import { nameOf, oneLine, paintStatus, print } from '../views/text.ts';

export function person(): string {
  try {
    return process.env.USER || userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`; // A container's user often has no name.
  }
}

/** Applies a command to every row that can take it, and reports those that cannot. */
export function steer(command: Command, names: readonly string[]): Promise<void> {
  return withBoard(async (board) => {
    const ids = new Set<number>();
    for (const name of names) ids.add(await findRow(board, name));
    const refusals: DroverError[] = [];
    for (const id of ids) {
      try {
        const row = await board.command(id, command, person());
        const advice = command === 'retry' || command === 'approve' ? await whatFollows(board, row) : '';
        print(`#${id}  ${nameOf(row)}  ${paintStatus(row.status)}${advice}`);
      } catch (error) {
        if (!(error instanceof DroverError)) throw error;
        refusals.push(error);
      }
    }
    const [first] = refusals;
    if (first) throw new DroverError(first.code, refusals.map(({ message }) => message).join('\n'), first.next);
  });
}

async function whatFollows({ roster, orders }: Board, { id, migration }: Row): Promise<string> {
  const isServed = (await roster.workers()).some((worker) => serves(worker, migration));
  const isTaken = isServed && !(await orders.unordered(migration)).includes(id);
  return isTaken ? '  Workers go on with it.' : '  It goes on in the next run.';
}

export function set(name: string, assignment: string): Promise<void> {
  const [, cell, text] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (cell === undefined || text === undefined) {
    throw new DroverError(
      'usage',
      `"${assignment}" is not of the form cell=value.`,
      'For example: drover set 7 risk=4',
    );
  }
  return withBoard(async (board) => {
    const id = await findRow(board, name);
    refuseTicketEdit((await board.row(id)).row, cell);
    const row = await board.set(id, cell, valueFrom(text), person());
    print(`#${row.id}  ${nameOf(row)}  ${oneLine(`${cell}=${JSON.stringify(row[cell] ?? null)}`)}`);
  });
}
