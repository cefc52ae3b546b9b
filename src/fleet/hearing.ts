const FRESH_MS = 60_000;
/** Every green row asks, and a service that is down must not get a call from each. */
const RETRY_MS = 15_000;

/** Knows whether what people have said in another tool was read lately enough to merge on. */
export class Hearing {
  readonly #freshMs: number;
  #heardAt = 0;
  #attempt?: Promise<void>;
  #retryAt = 0;

  /** Reads that are due more often than once a minute are expected as often. */
  constructor(everyMs = FRESH_MS) {
    this.#freshMs = Math.min(everyMs, FRESH_MS);
  }

  heard(): void {
    this.#heardAt = Date.now();
  }

  /** Calls `read` unless the last one is fresh. Those who ask at about the same time share its result. */
  async ensure(read: () => Promise<void>): Promise<void> {
    if (Date.now() - this.#heardAt < this.#freshMs) return;
    if (Date.now() >= this.#retryAt) {
      this.#retryAt = Infinity;
      this.#attempt = read().then(
        () => {
          this.#retryAt = 0;
        },
        (error: unknown) => {
          this.#retryAt = Date.now() + RETRY_MS;
          throw error;
        },
      );
    }
    await this.#attempt;
  }
}
