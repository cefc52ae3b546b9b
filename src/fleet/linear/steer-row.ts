import type { Ticket } from '../../integrations/linear/ticket.ts';
import { codeOf, messageOf } from '../../model/errors.ts';
import type { Status } from '../../model/row.ts';
import type { Desk } from './desk.ts';
import { ACTOR, type TicketRow } from './ticket-rows.ts';

const LANDED: readonly Status[] = ['merged', 'reverted', 'done'];

/** Nothing that happens to its ticket can matter to it any more. */
export const hasEnded = ({ status }: TicketRow['row']): boolean => LANDED.includes(status);

/** It gave up before there was a pull request, so a better ticket may get one. */
export const awaitsEdit = ({ status, reason, pr }: TicketRow['row']): boolean =>
  (!pr || pr.closed === true) && (status === 'stuck' || (status === 'skipped' && reason?.code === 'no-change'));

/** Skips the row, which closes its pull request. */
export async function callOff(desk: Desk, { row, ticket }: TicketRow): Promise<void> {
  const { board, rows, note } = desk;
  if (hasEnded(row) || (await rows.dealings(row.id)).calledOff) return;
  await unlessRefused(desk, async () => {
    // A person's own "no" stays theirs, so that the ticket cannot take it back later.
    if (row.status !== 'closed' && row.reason?.code !== 'skipped-by-person') {
      await board.command(row.id, 'skip', ACTOR);
      note(`${ticket.identifier} no longer asks for row ${row.id}, which is skipped.`);
    }
    await rows.note(row.id, { calledOff: true });
  });
}

/** For a row that its ticket asks for. One that the ticket had stopped, or that awaits an edit, starts again with `now`. */
export async function goOn(desk: Desk, { row, ticket }: TicketRow, now: Ticket): Promise<void> {
  const { board, rows } = desk;
  const isEdited = ticket.title !== now.title || ticket.description !== now.description;
  await unlessRefused(desk, async () => {
    // Skipped first, as a stuck row would resume halfway, with what was made of the old text.
    const restarts = isEdited && awaitsEdit(row);
    if (restarts) await board.command(row.id, 'skip', ACTOR);
    if (restarts || (await isSkippedByTicket(desk, row))) {
      await board.set(row.id, 'ticket', now, ACTOR);
      await rows.note(row.id, { phase: undefined });
      await board.command(row.id, 'retry', ACTOR);
    }
    if ((await rows.dealings(row.id)).calledOff) await rows.note(row.id, { calledOff: false });
  });
}

export async function isSkippedByTicket({ board }: Desk, { id, status, reason }: TicketRow['row']): Promise<boolean> {
  if (status !== 'skipped' || reason?.code !== 'skipped-by-person') return false;
  const skip = (await board.events(id)).findLast(({ action, to }) => action === 'skip' || to === 'skipped');
  return skip?.actor === `person:${ACTOR}`;
}

/** The board refuses while a row is being merged. The next poll sees how that ended. */
async function unlessRefused({ note }: Desk, steer: () => Promise<void>): Promise<void> {
  await steer().catch((error) => {
    if (codeOf(error) !== 'refused') throw error;
    note(messageOf(error));
  });
}
