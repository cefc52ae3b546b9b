import { setTimeout as sleep } from 'node:timers/promises';
import { clipLine } from '../../integrations/clip.ts';
import { LinearClient } from '../../integrations/linear/client.ts';
import type { Connection } from '../../integrations/linear/connection.ts';
import { isPassing } from '../../integrations/linear/failure.ts';
import { isFromTicket } from '../../integrations/linear/ticket.ts';
import { DroverError, messageOf } from '../../model/errors.ts';
import type { Row } from '../../model/row.ts';
import type { Companion, Moment } from '../companion.ts';
import { Hearing } from '../hearing.ts';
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
  /** A worker's first turn is not that of a run, and so starts no row by itself. */
  joins?: boolean;
  pollMs?: number;
}

/** How long a run's first and last turn wait for another process's turn, and the last for a rate limit. */
const PATIENCE_MS = 30_000;
const MAX_BACKOFF_MS = 60_000;
const FIRST_POLL_TRIES = 3;

/** Turns tickets into rows, and tells tickets what has become of them. */
export class Intake implements Companion {
  readonly name = 'Linear';
  readonly #options: IntakeOptions;
  readonly #lasting: Pick<Desk, 'rows' | 'repositories' | 'note'>;
  readonly #pace: PollPace;
  readonly #hearing: Hearing;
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
    this.#hearing = new Hearing(pollMs);
  }

  async turn(moment: Moment, signal: AbortSignal): Promise<void> {
    const { connection, watch } = this.#options;
    if (moment === 'meanwhile' && Date.now() < Math.max(this.#retryAt, connection.restsUntil)) return;
    const desk = this.#deskFor(signal);
    try {
      await this.#work(desk, moment, signal);
      this.#failures = 0;
    } catch (error) {
      this.#retryAt = Date.now() + Math.min(1000 * 2 ** this.#failures++, MAX_BACKOFF_MS);
      if (moment !== 'first' || !isPassing(error)) throw error;
      if (watch) return desk.note(messageOf(error));
      // No later turn of this run would start a row.
      if (this.#failures >= FIRST_POLL_TRIES) return desk.note(`${messageOf(error)} This run takes no new ticket.`);
      await sleep(this.#retryAt - Date.now(), undefined, { signal }).then(
        () => this.turn(moment, signal),
        () => {},
      );
    }
  }

  async hear(row: Row, signal: AbortSignal): Promise<void> {
    if (!isFromTicket(row)) return;
    await this.#hearing.ensure(async () => {
      const [desk, nudge] = [this.#deskFor(signal), await latestNudge(this.#options.board)];
      const polled = await this.#withLease(() => this.#poll(desk, nudge, this.#options.watch), PATIENCE_MS, signal);
      if (!polled) throw new DroverError('linear-busy', 'Another run is reading the tickets.');
    });
  }

  #deskFor(signal: AbortSignal): Desk {
    const { connection, settings } = this.#options;
    return { ...this.#options, ...this.#lasting, linear: new LinearClient(connection, settings, signal) };
  }

  async #work(desk: Desk, moment: Moment, signal: AbortSignal): Promise<void> {
    const { board, connection, dryRun } = this.#options;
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

    const act = async (): Promise<void> => {
      if (polls) await this.#poll(desk, nudge, (moment === 'first' && !this.#options.joins) || this.#options.watch);
      if (tells) await this.#outbox.send(desk, moment === 'last');
    };
    await this.#withLease(act, moment === 'meanwhile' ? 0 : PATIENCE_MS, signal);
  }

  /** Whether it got its turn. */
  async #withLease(work: () => Promise<void>, patienceMs: number, signal: AbortSignal): Promise<boolean> {
    const { board, migration } = this.#options;
    const deadline = Date.now() + patienceMs;
    const act = (): Promise<true> =>
      this.#lasting.rows
        .catchUp()
        .then(work)
        .then(() => true);
    while (!(await board.withLease(`linear:${migration}`, act))) {
      if (Date.now() >= deadline) return false;
      await sleep(100, undefined, { signal });
    }
    return true;
  }

  async #poll(desk: Desk, nudge: unknown, starts: boolean): Promise<void> {
    const { connection } = this.#options;
    const sentBefore = connection.sent;
    const refused = await takeTickets(desk, starts);
    this.#hearing.heard();
    this.#pace.polled(nudge, connection.sent - sentBefore);
    for (const each of refused) {
      desk.note(`${each.ticket.identifier} ${refusalInBrief(each, (name) => clipLine(name, 100))}.`);
    }
    if (starts) this.#outbox.refusals = refused;
  }
}
