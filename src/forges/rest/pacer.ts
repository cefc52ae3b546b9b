import { setTimeout as sleep } from 'node:timers/promises';
import { ForgeBusy } from '../forge.ts';
import type { RestOptions } from './rest.ts';
import { HOUR_MS, WriteLog } from './write-log.ts';

/** A row holds a worker, so it sits out no longer wait than this. */
const SHORT_WAIT_MS = 5000;
const MINUTE_MS = 60_000;

/** What has been asked of one forge, as times. */
interface Tally {
  readsDue: number;
  writesDue: number;
  lastWrite: number;
  pausedUntil: number;
  strikes: number;
  /** Those of the last hour, where no log on disk has them. */
  writes?: number[];
}

const UNUSED: Tally = { readsDue: 0, writesDue: 0, lastWrite: 0, pausedUntil: 0, strikes: 0 };

/** Lets a tenth of a minute's requests go at once and spreads the rest, so that no single wait is long. */
function allowanceOf(perMinute = 0): { stepMs: number; slackMs: number } {
  const burst = Math.floor(perMinute / 10);
  const stepMs = perMinute ? MINUTE_MS / (perMinute - burst) : 0;
  return { stepMs, slackMs: Math.max(0, burst - 1) * stepMs };
}

/** When the next request may go to one forge. */
export class Pacer {
  readonly #options: RestOptions;
  readonly #log: WriteLog;
  /** As last seen, where it is shared. */
  #tally = UNUSED;

  constructor(options: RestOptions) {
    this.#options = options;
    this.#log = new WriteLog(options.cacheDir, options.baseUrl);
  }

  /** Holds every request back. Where the forge names no time: a minute, and twice as long each time in a row. */
  pause(ms?: number): Promise<void> {
    return this.#change((tally, now) => {
      const { pausedUntil, strikes } = tally;
      if (ms !== undefined) return { ...tally, pausedUntil: Math.max(pausedUntil, now + ms) };
      // Requests that were already under way bring the same news.
      if (pausedUntil > now) return tally;
      return { ...tally, pausedUntil: now + Math.min(MINUTE_MS * 2 ** strikes, HOUR_MS), strikes: strikes + 1 };
    });
  }

  async served(): Promise<void> {
    if (this.#tally.strikes > 0)
      await this.#change((tally, now) => (tally.pausedUntil <= now ? { ...tally, strikes: 0 } : tally));
  }

  throttled(): ForgeBusy {
    const until = new Date(this.#tally.pausedUntil);
    return new ForgeBusy(`${this.#options.name} asks for a pause until ${until.toISOString()}.`, until);
  }

  /** Returns when the request may go, and counts it. */
  async admit(write: boolean): Promise<void> {
    const { name, signal } = this.#options;
    for (;;) {
      signal?.throwIfAborted();
      let [waitMs, at] = [0, 0];
      await this.#change((tally, now) => {
        [waitMs, at] = [this.#freeAt(tally, write, now) - now, now];
        return waitMs > 0 ? tally : this.#counted(tally, write, now);
      });
      if (waitMs <= 0) return;
      if (this.#tally.pausedUntil - at > SHORT_WAIT_MS) throw this.throttled();
      if (waitMs > SHORT_WAIT_MS) {
        const until = new Date(Math.ceil(at + waitMs));
        const what = write ? 'writes' : 'reads';
        throw new ForgeBusy(`Drover has made all the ${what} that ${name} allows until ${until.toISOString()}.`, until);
      }
      // An abort ends the sleep, and the next round throws its reason.
      await sleep(Math.ceil(waitMs), undefined, { signal }).catch(() => {});
    }
  }

  async #change(change: (tally: Tally, now: number) => Tally): Promise<void> {
    const { commons, baseUrl } = this.#options;
    const apply = (tally = UNUSED): Tally => (this.#tally = change(tally, Date.now()));
    if (commons) await commons.change<Tally>(`pace:${baseUrl}`, apply);
    else apply(this.#tally);
  }

  #freeAt(tally: Tally, write: boolean, now: number): number {
    const { writeGapMs = 0, writesPerHour, writesPerMinute, readsPerMinute } = this.#options.pace ?? {};
    if (!write) return Math.max(tally.pausedUntil, tally.readsDue - allowanceOf(readsPerMinute).slackMs);
    const lastHour = (): number[] => (this.#options.commons ? (tally.writes ?? []) : this.#log.lastHour(now));
    const oldest = writesPerHour ? lastHour().at(-writesPerHour) : undefined;
    return Math.max(
      ...[tally.pausedUntil, writeGapMs && tally.lastWrite + writeGapMs, oldest === undefined ? 0 : oldest + HOUR_MS],
      tally.writesDue - allowanceOf(writesPerMinute).slackMs,
    );
  }

  #counted(tally: Tally, write: boolean, now: number): Tally {
    const { commons, pace: { writesPerHour, writesPerMinute, readsPerMinute } = {} } = this.#options;
    const after = (due: number, perMinute?: number): number =>
      perMinute ? Math.max(due, now) + allowanceOf(perMinute).stepMs : 0;
    if (!write) return { ...tally, readsDue: after(tally.readsDue, readsPerMinute) };
    if (writesPerHour && !commons) this.#log.add(now);
    const writes = writesPerHour && commons ? [...(tally.writes ?? []), now].slice(-writesPerHour) : undefined;
    return { ...tally, writes, lastWrite: now, writesDue: after(tally.writesDue, writesPerMinute) };
  }
}
