import { z } from 'zod';
import { DroverError } from '../../model/errors.ts';
import type { Row, RowIdentity } from '../../model/row.ts';

/** The kind of a row that a ticket asked for. */
export const TICKET_KIND = 'linear-ticket';

const ticketSchema = z.object({
  /** Unlike the identifier, it outlasts a move to another team. */
  id: z.uuid(),
  identifier: z.string().regex(/^[\w-]{1,40}$/),
  title: z.string(),
  description: z.string(),
  url: z.string(),
  /** The label that brought it, which may be renamed since. */
  labelId: z.string().optional(),
});

/** A row's `ticket` cell. Anybody who can write a ticket wrote its title and description. */
export type Ticket = z.infer<typeof ticketSchema>;

/** Guards go by the kind, which nobody can edit, and never by the cell. */
export const isFromTicket = ({ kind }: RowIdentity): boolean => kind === TICKET_KIND;

export const isTicketCell = (row: RowIdentity, cell: string): boolean => cell === 'ticket' && isFromTicket(row);

/** An agent does what that cell says, and the row is found by it. */
export function refuseTicketEdit(row: RowIdentity, cell: string): void {
  if (isTicketCell(row, cell)) throw new DroverError('refused', 'A ticket is edited in Linear.');
}

export function ticketOf(row: Row): Ticket | undefined {
  return isFromTicket(row) ? ticketSchema.safeParse(row.ticket).data : undefined;
}
