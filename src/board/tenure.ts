import { AsyncLocalStorage } from 'node:async_hooks';

/** Throws once a lease is lost. */
export type Vouch = () => Promise<void>;

/** Lets code far from a lease ask whether the work that called it still has it. A process may have been frozen. */
export class Tenure {
  readonly #held = new AsyncLocalStorage<{ vouch?: Vouch }>();

  async during<Result>(vouch: Vouch, work: () => Promise<Result>): Promise<Result> {
    const held: { vouch?: Vouch } = { vouch };
    // What the work has started, such as a timer, keeps its context after it ends.
    return this.#held.run(held, work).finally(() => delete held.vouch);
  }

  /** For just before a write that nothing else fences. Outside any lease it does nothing. */
  vouch: Vouch = async () => this.#held.getStore()?.vouch?.();
}
