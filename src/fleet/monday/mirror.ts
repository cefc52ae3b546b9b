import { setTimeout as sleep } from 'node:timers/promises';
import { MondayClient } from '../../integrations/monday/client.ts';
import { CATCHES_UP, SET_UP_CODES } from '../../integrations/monday/faults.ts';
import { secretsIn } from '../../integrations/secrets.ts';
import { DroverError, messageOf } from '../../model/errors.ts';
import type { Companion, Moment } from '../companion.ts';
import { type PassNeeds, takeIn } from './pass.ts';

export interface MirrorOptions extends Pick<PassNeeds, 'board' | 'migration' | 'note'> {
  env: NodeJS.ProcessEnv;
  /** From `--poll`. The migration's own setting comes first. */
  pollMs?: number;
}

const API_URL = 'https://api.monday.com/v2';
/** 288 calls a day when idle, of the 1,000 that the smaller paid plans have. */
const DEFAULT_REST_MS = 5 * 60_000;
/** Reading every item finds what the log has left out. */
const WHOLE_LOOK_MS = 3600_000;
/** How long the rows wait for the edits that were made while Drover was not running. */
const FIRST_TURN_MS = 20_000;
/** Enough for the complexity budget, which is by the minute, to come back once. */
const PATIENCE_MS = 65_000;

/** Keeps a monday.com board in step with a migration's rows. */
export class MondayMirror implements Companion {
  readonly name = 'monday.com';
  readonly #needs: PassNeeds;
  readonly #restMs: number;
  #dueAt = 0;
  #wholeAt = 0;

  constructor({ env, pollMs, ...needs }: MirrorOptions) {
    const token = env.MONDAY_API_TOKEN?.trim();
    if (!token) {
      const message = 'The migration names a monday.com board, and MONDAY_API_TOKEN is not set.';
      throw new DroverError('monday-token', message, 'Set it to the API token of a member who may edit the board.');
    }
    const { everySeconds } = needs.migration.monday;
    const client = new MondayClient(env.MONDAY_API_URL?.trim() || API_URL, token);
    this.#needs = { ...needs, client, mask: secretsIn(env, []).mask };
    this.#restMs = everySeconds ? everySeconds * 1000 : (pollMs ?? DEFAULT_REST_MS);
  }

  async turn(moment: Moment, signal: AbortSignal): Promise<void> {
    const { client, mask, note } = this.#needs;
    if (moment === 'meanwhile' && Date.now() < Math.max(this.#dueAt, client.limitedUntil)) return;
    const late = new AbortController();
    const timer = moment === 'first' ? setTimeout(() => late.abort(), FIRST_TURN_MS) : undefined;
    try {
      await this.#withLease(moment, AbortSignal.any([signal, late.signal]));
    } catch (error) {
      if (signal.aborted) return;
      const cause = late.signal.aborted ? `It took over ${FIRST_TURN_MS / 1000} s to read.` : mask(messageOf(error));
      const { code, next = CATCHES_UP } = error instanceof DroverError ? error : { code: 'monday-down' };
      if (moment !== 'first') throw new DroverError(code, `${cause} ${next}`);
      if (SET_UP_CODES.includes(code)) throw new DroverError(code, cause, next);
      note(`${this.name}: ${cause} ${next}`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** One lease for the monday.com board, whatever the migration, so that no two passes make the same column. */
  async #withLease(moment: Moment, signal: AbortSignal): Promise<void> {
    const { board, migration } = this.#needs;
    const lease = `monday:${migration.monday.board}`;
    const deadline = Date.now() + PATIENCE_MS;
    while (!(await board.withLease(lease, () => this.#pass(moment, signal).then(() => true)))) {
      if (moment === 'meanwhile') return;
      if (Date.now() > deadline) throw new DroverError('monday-busy', 'Another run is writing to the board.');
      await sleep(200, undefined, { signal });
    }
  }

  /** The first turn only takes edits in, so that no row waits for hundreds of items to be made. */
  async #pass(moment: Moment, signal: AbortSignal): Promise<void> {
    const whole = moment !== 'first' && Date.now() >= this.#wholeAt;
    const errand = { signal, patienceMs: moment === 'first' ? 0 : PATIENCE_MS };
    try {
      const writeOut = await takeIn(this.#needs, errand, whole);
      if (whole) this.#wholeAt = Date.now() + WHOLE_LOOK_MS;
      if (moment !== 'first') await writeOut();
    } finally {
      // A pass that a limit cut short goes on as soon as that is over.
      const limited = this.#needs.client.limitedUntil > Date.now();
      this.#dueAt = moment === 'first' || limited ? 0 : Date.now() + this.#restMs;
    }
  }
}
