import { z } from 'zod';
import { DroverError } from '../../model/errors.ts';
import { jsonIn, request } from '../request.ts';
import { failureIn, failureToReach, LinearAway, restUntil, throttled } from './failure.ts';

/** A GraphQL document, and the shape of its answer. */
export interface Operation<Data> {
  query: string;
  data: z.ZodType<Data>;
}

const API_URL = 'https://api.linear.app/graphql';
const TIMEOUT_SECONDS = 15;
const MAX_REPLY_BYTES = 32 * 1024 * 1024;

/** Sends one operation at a time, and nothing while the key is at a limit. It never waits and never retries. */
export class Connection {
  /** How many requests have been sent. */
  sent = 0;
  restsUntil = 0;
  readonly #url: string;
  readonly #key: string;

  constructor(env: NodeJS.ProcessEnv) {
    this.#url = env.LINEAR_API_URL?.trim() || API_URL;
    this.#key = env.LINEAR_API_KEY?.trim() ?? '';
    if (this.#key) return;
    const message = 'The migration takes tickets from Linear, and LINEAR_API_KEY is not set.';
    throw new DroverError('linear-key-missing', message, 'See docs/linear.md.');
  }

  async send<Data>({ query, data }: Operation<Data>, variables: object, signal: AbortSignal): Promise<Data> {
    if (Date.now() < this.restsUntil) throw throttled();
    this.sent++;
    const reply = await request({
      ...{ url: this.#url, signal, seconds: TIMEOUT_SECONDS, mostBytes: MAX_REPLY_BYTES },
      // A personal key goes without "Bearer".
      headers: { authorization: this.#key, 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
    });
    if (reply.type !== 'reply') throw failureToReach(reply);
    const failure = failureIn(reply, (text) => text.replaceAll(this.#key, '[masked]'));
    this.restsUntil = restUntil(reply.headers, failure?.code === 'linear-throttled');
    if (failure) throw failure;
    const answer = z.object({ data }).safeParse(jsonIn(reply));
    if (!answer.success) throw new LinearAway('linear-unavailable', "Linear's answer is not what was asked for.");
    return answer.data.data;
  }
}
