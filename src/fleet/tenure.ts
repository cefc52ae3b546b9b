import { AsyncLocalStorage } from 'node:async_hooks';
import type { Claim } from '../board/claim.ts';

/** Lets code far from the board ask whether the stage that called it still has its row. A process may have been frozen. */
export class Tenure {
  readonly #claims = new AsyncLocalStorage<{ claim?: Claim }>();

  async during(claim: Claim, work: () => Promise<void>): Promise<void> {
    const held: { claim?: Claim } = { claim };
    // What a stage has started, such as a timer, keeps its context after it ends.
    await this.#claims.run(held, work).finally(() => delete held.claim);
  }

  /** Throws once the lease is lost. Outside a stage it does nothing. */
  vouch = async (): Promise<void> => this.#claims.getStore()?.claim?.vouch();
}
