import type { Board } from '../../board/board.ts';
import type { Feed } from '../../board/feed.ts';
import type { NoteName } from '../../board/notebook.ts';
import type { Phase } from '../../integrations/linear/settings.ts';
import { isFromTicket, TICKET_KIND, type Ticket, ticketOf } from '../../integrations/linear/ticket.ts';
import type { Row } from '../../model/row.ts';
import { TICKET_ORIGIN } from './origin.ts';

/** What has passed between a row and its ticket. */
interface Dealings {
  /** The ticket has called the row off. That is acted on once, so a person's retry stands. */
  calledOff?: boolean;
  phase?: Phase;
  attached?: string;
  comments?: string[];
}

export interface TicketRow {
  row: Pick<Row, 'id' | 'target' | 'key' | 'status' | 'reason' | 'pr' | 'branch'>;
  ticket: Ticket;
}

/** The name under which a ticket's edits are recorded. */
export const ACTOR = 'Linear';
const DEALINGS: NoteName = 'fact:linear';

/** A migration's rows that came from tickets, whichever process adds or changes them. */
export class TicketRows {
  /** The rows that have changed since their tickets were last told. */
  readonly untold = new Set<number>();
  readonly #board: Board;
  readonly #migration: string;
  readonly #byId = new Map<number, TicketRow>();
  #feed?: Feed;

  constructor(board: Board, migration: string) {
    this.#board = board;
    this.#migration = migration;
  }

  async catchUp(): Promise<void> {
    const board = this.#board;
    const feed = this.#feed ?? (await board.feed());
    const ids = this.#feed ? await feed.changed() : await board.ids({ migration: this.#migration });
    this.#feed = feed;
    for (const { row } of await board.rows(ids)) {
      if (row.migration === this.#migration && isFromTicket(row)) await this.#read(row.id);
    }
  }

  get(id: number): TicketRow | undefined {
    return this.#byId.get(id);
  }

  /** A ticket has several rows once it has been edited to name another repository. */
  byTicket(): Map<string, TicketRow[]> {
    const groups = new Map<string, TicketRow[]>();
    for (const each of this.#byId.values()) groups.set(each.ticket.id, [...(groups.get(each.ticket.id) ?? []), each]);
    return groups;
  }

  /** The key is the identifier of the day, for people to read. From then on the row is found by the ticket's id. */
  async add(ticket: Ticket, target: string): Promise<number> {
    const plain = ticket.identifier.toLowerCase();
    // A team can take a key that another has given up, and with it the identifiers.
    const isTaken = [...this.#byId.values()].some(({ row }) => row.key === plain && row.target === target);
    const key = isTaken ? `${plain}-${ticket.id.slice(0, 8)}` : plain;
    const row = { target, key, kind: TICKET_KIND };
    const id = await this.#board.addRow(this.#migration, row, ACTOR, TICKET_ORIGIN, { ticket });
    await this.#read(id);
    return id;
  }

  async dealings(id: number): Promise<Dealings> {
    return (await this.#board.notebook(id).read<Dealings>(DEALINGS)) ?? {};
  }

  async note(id: number, change: Dealings): Promise<void> {
    await this.#board.notebook(id).write(DEALINGS, { ...(await this.dealings(id)), ...change });
  }

  /** In full, as a listing leaves out a ticket with a long description. */
  async #read(id: number): Promise<void> {
    const { row } = await this.#board.row(id);
    const ticket = ticketOf(row) ?? this.#byId.get(id)?.ticket;
    if (!ticket) return;
    const { target, key, status, reason, pr, branch } = row;
    this.#byId.set(id, { ticket, row: { id, target, key, status, reason, pr, branch } });
    this.untold.add(id);
  }
}
