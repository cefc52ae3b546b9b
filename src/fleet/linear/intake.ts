import { setTimeout as sleep } from 'node:timers/promises';
import { clipLine } from '../../integrations/clip.ts';
import { LinearClient } from '../../integrations/linear/client.ts';
import type { Connection } from '../../integrations/linear/connection.ts';
import { isPassing } from '../../integrations/linear/failure.ts';
import { messageOf } from '../../model/errors.ts';
import type { Companion, Moment } from '../companion.ts';
import { type Allowed, Repositories } from './choose-repository.ts';
import { refusalInBrief } from './comments.ts';
import type { Desk } from './desk.ts';
import { latestNudge } from './nudge.ts';
import { Outbox } from './outbox.ts';
import { PollPace } from './poll-pace.ts';
import { takeTickets } from './take-tickets.ts';
import { TicketRows } from './ticket-rows.ts';

export interface IntakeOptions extends Pick<Desk, 'board' | 'migration' | 'settings' | 'mask' | 'note'> {
  connection: Connection;
  allowed: readonly Allowed[];
  dryRun: boolean;
  /** Without it, only the first turn starts rows: the loop could end just after a later one did. */
  watch: boolean;
  pollMs?: number;
}

/** How long a run's first and last turn wait for another process's turn, and the last for a rate limit. */
const PATIENCE_MS = 30_000;
const MAX_BACKOFF_MS = 60_000;

/** Turns tickets into rows, and tells tickets what has become of them. */
export class Intake implements Companion {
  readonly name = 'Linear';
  readonly #options: IntakeOptions;
  readonly #lasting: Pick<Desk, 'rows' | 'repositories' | 'note'>;
  readonly #pace: PollPace;
  readonly #outbox = new Outbox();
  #isSetUp = false;
  #failures = 0;
  #retryAt = 0;

  constructor(options: IntakeOptions) {
    const { board, migration, allowed, pollMs } = options;
    const said = new Set<string>();
    const note = (text: string): void => {
      if (!said.has(text)) options.note(`${this.name}: ${text}`);
      said.add(text);
    };
    this.#options = options;
    this.#lasting = { note, rows: new TicketRows(board, migration), repositories: new Repositories(allowed) };
    this.#pace = new PollPace(pollMs);
  }

  async turn(moment: Moment, signal: AbortSignal): Promise<void> {
    const { connection, settings } = this.#options;
    if (moment === 'meanwhile' && Date.now() < Math.max(this.#retryAt, connection.restsUntil)) return;
    const desk = { ...this.#options, ...this.#lasting, linear: new LinearClient(connection, settings, signal) };
    try {
      await this.#work(desk, moment, signal);
      this.#failures = 0;
    } catch (error) {
      this.#retryAt = Date.now() + Math.min(1000 * 2 ** this.#failures++, MAX_BACKOFF_MS);
      if (moment !== 'first' || !isPassing(error)) throw error;
      desk.note(messageOf(error));
    }
  }

  async #work(desk: Desk, moment: Moment, signal: AbortSignal): Promise<void> {
    const { board, migration, connection, dryRun } = this.#options;
    const nudge = await latestNudge(board);
    const polls = moment === 'first' || (moment === 'meanwhile' && this.#pace.isDue(nudge));
    await desk.rows.catchUp();
    // No row waits for a write, so the first turn makes none.
    const tells = moment !== 'first' && !dryRun;
    if (!polls && !(tells && this.#outbox.hasMail(desk))) return;
    const restMs = connection.restsUntil - Date.now();
    if (restMs > 0 && restMs <= PATIENCE_MS) await sleep(restMs + 1, undefined, { signal });
    if (polls && !this.#isSetUp) await desk.linear.checkSetUp();
    this.#isSetUp ||= polls;

    const act = async (): Promise<true> => {
      await desk.rows.catchUp();
      if (polls) await this.#poll(desk, nudge, moment === 'first' || this.#options.watch);
      if (tells) await this.#outbox.send(desk, moment === 'last');
      return true;
    };
    const deadline = Date.now() + (moment === 'meanwhile' ? 0 : PATIENCE_MS);
    while (!(await board.withLease(`linear:${migration}`, act)) && Date.now() < deadline) {
      await sleep(100, undefined, { signal });
    }
  }

  async #poll(desk: Desk, nudge: unknown, starts: boolean): Promise<void> {
    const { connection } = this.#options;
    const sentBefore = connection.sent;
    const refused = await takeTickets(desk, starts);
    this.#pace.polled(nudge, connection.sent - sentBefore);
    for (const each of refused) {
      desk.note(`${each.ticket.identifier} ${refusalInBrief(each, (name) => clipLine(name, 100))}.`);
    }
    if (starts) this.#outbox.refusals = refused;
  }
}
