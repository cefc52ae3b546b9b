import { setTimeout as sleep } from 'node:timers/promises';
import { MondayClient } from '../../integrations/monday/client.ts';
import { CATCHES_UP, SET_UP_CODES } from '../../integrations/monday/faults.ts';
import { secretsIn } from '../../integrations/secrets.ts';
import { DroverError, messageOf } from '../../model/errors.ts';
import type { Row } from '../../model/row.ts';
import type { Companion, Moment } from '../companion.ts';
import { Hearing } from '../hearing.ts';
import { Pair } from './pair.ts';
import { type PassNeeds, takeIn } from './pass.ts';

interface MirrorOptions extends Pick<PassNeeds, 'board' | 'migration' | 'note'> {
  env: NodeJS.ProcessEnv;
  /** From `--poll`. The migration's own setting comes first. */
  pollMs?: number;
}

const API_URL = 'https://api.monday.com/v2';
/** 288 calls a day when idle, of the 1,000 that the smaller paid plans have. */
const DEFAULT_REST_MS = 5 * 60_000;
/** Reading every item finds what the log has left out. */
const WHOLE_LOOK_MS = 3600_000;
/** How long rows wait for people's edits: when a run starts, and before a merge. */
const READ_MS = 20_000;
/** Enough for the complexity budget, which is by the minute, to come back once. */
const PATIENCE_MS = 65_000;

/** Keeps a monday.com board in step with a migration's rows. */
export class MondayMirror implements Companion {
  readonly name = 'monday.com';
  readonly #needs: PassNeeds;
  readonly #restMs: number;
  readonly #hearing: Hearing;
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
    this.#hearing = new Hearing(this.#restMs);
  }

  async turn(moment: Moment, signal: AbortSignal): Promise<void> {
    const { client, note } = this.#needs;
    if (moment === 'meanwhile' && Date.now() < Math.max(this.#dueAt, client.limitedUntil)) return;
    try {
      await (moment === 'first' ? this.#readOnly(signal) : this.#withLease(moment, () => this.#pass(signal), signal));
    } catch (error) {
      if (signal.aborted) return;
      const { code, message, next = CATCHES_UP } = this.#explain(error);
      if (moment !== 'first') throw new DroverError(code, `${message} ${next}`);
      if (SET_UP_CODES.includes(code)) throw new DroverError(code, message, next);
      note(`${this.name}: ${message} ${next}`);
    }
  }

  async hear({ id }: Row, signal: AbortSignal): Promise<void> {
    const { board, migration } = this.#needs;
    if (migration.monday.steer === false) return;
    await this.#hearing.ensure(() => this.#readOnly(signal).catch((error) => Promise.reject(this.#explain(error))));
    if ((await Pair.linkOf(board, id, String(migration.monday.board))).doubtedAt === undefined) return;
    throw new DroverError('monday-lags', 'Its item has an edit that the activity log does not show yet.');
  }

  #explain(error: unknown): DroverError {
    const { code, next } = error instanceof DroverError ? error : { code: 'monday-down', next: undefined };
    return new DroverError(code, this.#needs.mask(messageOf(error)), next);
  }

  /** Only takes edits in, so that no row waits for hundreds of items to be made. */
  async #readOnly(signal: AbortSignal): Promise<void> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), READ_MS);
    const errand = { signal: AbortSignal.any([signal, late.signal]), patienceMs: 0 };
    try {
      await this.#withLease('first', () => takeIn(this.#needs, errand, false), errand.signal);
      this.#hearing.heard();
    } catch (error) {
      throw late.signal.aborted ? new Error(`It took over ${READ_MS / 1000} s to read.`) : error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** One lease for the monday.com board, whatever the migration, so that no two passes make the same column. */
  async #withLease(moment: Moment, work: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
    const { board, migration } = this.#needs;
    const deadline = Date.now() + PATIENCE_MS;
    while (!(await board.withLease(`monday:${migration.monday.board}`, () => work().then(() => true)))) {
      if (moment === 'meanwhile') return;
      if (Date.now() > deadline) throw new DroverError('monday-busy', 'Another run is writing to the board.');
      await sleep(200, undefined, { signal });
    }
  }

  async #pass(signal: AbortSignal): Promise<void> {
    const whole = Date.now() >= this.#wholeAt;
    try {
      const writeOut = await takeIn(this.#needs, { signal, patienceMs: PATIENCE_MS }, whole);
      this.#hearing.heard();
      if (whole) this.#wholeAt = Date.now() + WHOLE_LOOK_MS;
      await writeOut();
    } finally {
      // A pass that a limit cut short goes on as soon as that is over.
      this.#dueAt = this.#needs.client.limitedUntil > Date.now() ? 0 : Date.now() + this.#restMs;
    }
  }
}
