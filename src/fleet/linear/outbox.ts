import { REFUSED } from '../../integrations/linear/failure.ts';
import type { Ticket } from '../../integrations/linear/ticket.ts';
import { codeOf, messageOf } from '../../model/errors.ts';
import type { Desk } from './desk.ts';
import type { Refused } from './take-tickets.ts';
import { tellRefusal, tellTicket } from './tell-ticket.ts';

const RETRY_REFUSED_MS = 10 * 60_000;
/** A long backlog is sent over several turns, so that a cancelled ticket or a nudge need not wait for it. */
const SLICE_MS = 2000;

/** What tickets have yet to hear. It is all read off the board and the tickets, so a crash loses none of it. */
export class Outbox {
  refusals: Refused[] = [];
  /** Tickets on which Linear has refused a write, and when to try them again. */
  readonly #retryAt = new Map<string, number>();

  hasMail({ rows }: Desk): boolean {
    const untold = [...rows.untold].flatMap((id) => rows.get(id) ?? []);
    return [...untold, ...this.refusals].some(({ ticket }) => this.#isDue(ticket));
  }

  async send(desk: Desk, all: boolean): Promise<void> {
    const { rows } = desk;
    const deadline = all ? Infinity : Date.now() + SLICE_MS;
    for (const refused of this.refusals) {
      if (Date.now() > deadline) return;
      const isTold = await this.#try(desk, refused.ticket, () => tellRefusal(desk, refused));
      if (isTold) this.refusals = this.refusals.filter((each) => each !== refused);
    }
    await rows.catchUp();
    for (const id of rows.untold) {
      if (Date.now() > deadline) return;
      const both = rows.get(id);
      if (!both || (await this.#try(desk, both.ticket, () => tellTicket(desk, both)))) rows.untold.delete(id);
    }
  }

  #isDue({ id }: Ticket): boolean {
    return Date.now() >= (this.#retryAt.get(id) ?? 0);
  }

  /** One ticket that the key may not write to holds up no other. */
  async #try({ note }: Desk, ticket: Ticket, tell: () => Promise<void>): Promise<boolean> {
    if (!this.#isDue(ticket)) return false;
    try {
      await tell();
      return true;
    } catch (error) {
      if (codeOf(error) !== REFUSED) throw error;
      this.#retryAt.set(ticket.id, Date.now() + RETRY_REFUSED_MS);
      note(`${ticket.identifier} was not updated. ${messageOf(error)}`);
      return false;
    }
  }
}
