/** A stage that took longer did more than look, or its machine slept. */
const LONGEST_LOOK_MS = 10_000;

/**
 * Keeps polls to half of a loop's time. Old rows come first in line, so if a pass over them outlasted their interval it
 * would never end, and no other row would start. Each look therefore books twice its time, and its next comes no sooner.
 */
export class PollShare {
  readonly #slots: number;
  #bookedUntil = 0;

  constructor(slots: number) {
    this.#slots = slots;
  }

  /** When a look that has just ended may be repeated. */
  next(wanted: string, tookMs: number): string {
    const booked = (2 * Math.min(tookMs, LONGEST_LOOK_MS)) / this.#slots;
    this.#bookedUntil = Math.max(this.#bookedUntil, Date.now()) + booked;
    return new Date(Math.max(Date.parse(wanted), this.#bookedUntil)).toISOString();
  }
}
