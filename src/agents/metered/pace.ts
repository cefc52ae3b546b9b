import { setTimeout as sleep } from 'node:timers/promises';
import { Throttled } from '../agent.ts';

/** A run holds a checkout and a worker, so it sits out no longer pause than this. */
export const LONGEST_PAUSE_MS = 60_000;

/** When the next request may go to one endpoint. All runs against that endpoint share it. */
export class Pace {
  #pausedUntil = 0;
  readonly #nextStart = new Map<string, number>();

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + ms);
  }

  async wait(model: { name: string; id: string; requestsPerMinute?: number }, signal: AbortSignal): Promise<void> {
    for (;;) {
      signal.throwIfAborted();
      const now = Date.now();
      if (this.#pausedUntil - now > LONGEST_PAUSE_MS) {
        const until = new Date(this.#pausedUntil);
        throw new Throttled(`${model.name} asks for a pause until ${until.toISOString()}.`, until);
      }
      const ms = Math.max(this.#pausedUntil, this.#nextStart.get(model.id) ?? 0) - now;
      if (ms <= 0) break;
      // An abort ends the sleep, and the next round throws its reason.
      await sleep(Math.min(ms, LONGEST_PAUSE_MS), undefined, { signal }).catch(() => {});
    }
    if (model.requestsPerMinute) this.#nextStart.set(model.id, Date.now() + 60_000 / model.requestsPerMinute);
  }
}
