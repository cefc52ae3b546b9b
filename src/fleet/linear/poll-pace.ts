const DEFAULT_POLL_MS = 60_000;
/** 600 requests an hour, which leaves most of a key's allowance to writes and to its owner's other tools. */
const MS_PER_REQUEST = 6000;
/** After a quiet spell, this many requests may come at once. */
const BURST = 10;

/** When to poll: at an interval, and after a nudge as soon as the budget allows. */
export class PollPace {
  readonly #pollMs?: number;
  #lastAt = 0;
  /** When the requests so far will have been earned. */
  #earnedAt = 0;
  #answeredNudge: unknown;

  /** An interval that the user chose is kept, whatever it costs. */
  constructor(pollMs?: number) {
    this.#pollMs = pollMs;
  }

  isDue(nudge: unknown, now = Date.now()): boolean {
    const hasElapsed = now - this.#lastAt >= (this.#pollMs ?? DEFAULT_POLL_MS);
    const isAffordable = this.#earnedAt - now < BURST * MS_PER_REQUEST;
    return isAffordable ? hasElapsed || nudge !== this.#answeredNudge : hasElapsed && this.#pollMs !== undefined;
  }

  /** `nudge` is the one read before the poll began, so that a later one gets a poll of its own. */
  polled(nudge: unknown, requests: number, now = Date.now()): void {
    this.#answeredNudge = nudge;
    this.#lastAt = now;
    this.#earnedAt = Math.max(this.#earnedAt, now) + requests * MS_PER_REQUEST;
  }
}
