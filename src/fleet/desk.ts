/** A worker looks at the board this often even when nothing wakes it, as when another's lease has run out. */
const SWEEP_MS = 2000;

/** The slots of one worker, which its shifts share, and where they wait for work. */
export class Desk {
  readonly slots: number;
  #free: number;
  /** Counts what may have brought work. */
  #news = 0;
  #resting = 0;
  readonly #waiting = new Set<() => void>();

  constructor(slots: number) {
    this.slots = slots;
    this.#free = slots;
  }

  /** Waits for a slot. `false` once the signal has fired. */
  async take(signal: AbortSignal): Promise<boolean> {
    let isTaken = false;
    await this.#until(
      () => this.#free > 0,
      signal,
      () => {
        this.#free--;
        isTaken = true;
      },
    );
    return isTaken;
  }

  /** A stage that has ended may have made work, and a slot that found none has not. */
  leave({ unused = false } = {}): void {
    this.#free++;
    if (!unused) this.#news++;
    this.#stir();
  }

  news(): number {
    return this.#news;
  }

  /** Until there is news since `seen`, or a row is due. */
  async rest(seen: number, due: Date | undefined, signal: AbortSignal): Promise<void> {
    let isDue = false;
    const ms = Math.min(SWEEP_MS, (due?.getTime() ?? Infinity) - Date.now());
    const timer = setTimeout(() => {
      isDue = true;
      this.#stir();
    }, ms);
    this.#resting++;
    this.#stir();
    await this.#until(() => isDue || this.#news !== seen, signal);
    this.#resting--;
    clearTimeout(timer);
  }

  /** Returns once a shift has nothing to do, so that a busy worker leaves further wake-ups to the others. */
  async wake(signal: AbortSignal): Promise<void> {
    this.#news++;
    this.#stir();
    await new Promise(setImmediate);
    await this.#until(() => this.#resting > 0, signal);
  }

  #stir(): void {
    for (const look of [...this.#waiting]) look();
  }

  /** `then` runs at the moment when the condition holds, before anybody else can look. */
  #until(isMet: () => boolean, signal: AbortSignal, then?: () => void): Promise<void> {
    return new Promise((resolve) => {
      const look = (): void => {
        if (!signal.aborted && !isMet()) return;
        if (!signal.aborted) then?.();
        this.#waiting.delete(look);
        signal.removeEventListener('abort', look);
        resolve();
      };
      this.#waiting.add(look);
      signal.addEventListener('abort', look);
      look();
    });
  }
}
