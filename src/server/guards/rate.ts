import type { Context } from 'hono';
import { DroverError } from '../../model/errors.ts';

interface Rate {
  burst: number;
  perSecond: number;
}

const MAX_KEYS = 10_000;

/** A token bucket for each key. */
export class Limiter {
  readonly #rate: Rate;
  /** When each bucket will be full again. The one that was used last comes last. */
  readonly #fullAt = new Map<string, number>();

  constructor(rate: Rate) {
    this.#rate = rate;
  }

  /** Answers 429 while the bucket is empty. */
  check(c: Context, key: string): void {
    const { burst, perSecond } = this.#rate;
    const seconds = ((this.#fullAt.get(key) ?? 0) - performance.now()) / 1000 - (burst - 1) / perSecond;
    if (seconds <= 0) return;
    c.header('Retry-After', String(Math.ceil(seconds)));
    throw new DroverError('too-many-requests', 'There were too many requests.', `Wait ${Math.ceil(seconds)} s.`);
  }

  spend(key: string): void {
    const fullAt = Math.max(this.#fullAt.get(key) ?? 0, performance.now()) + 1000 / this.#rate.perSecond;
    this.#fullAt.delete(key);
    this.#fullAt.set(key, fullAt);
    const [oldest = key] = this.#fullAt.keys();
    if (this.#fullAt.size > MAX_KEYS) this.#fullAt.delete(oldest);
  }

  take(c: Context, key: string): void {
    this.check(c, key);
    this.spend(key);
  }
}
