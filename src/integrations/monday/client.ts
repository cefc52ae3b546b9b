import { setTimeout as sleep } from 'node:timers/promises';
import { jsonIn, request } from '../request.ts';
import { CATCHES_UP, DAILY_LIMIT, errorFor, errorForSilence, type Fault, faultsIn, TurnedAway } from './faults.ts';

const API_VERSION = '2026-10';
export const REQUEST_SECONDS = 90;

export interface Operation {
  kind: 'query' | 'mutation';
  name: string;
  /** Each with its GraphQL type. No value is ever part of the text. */
  variables: Readonly<Record<string, readonly [type: string, value: unknown]>>;
  fields: string;
}

interface Answer<Data> {
  data: Data;
  /** Only a mutation is answered in part. */
  faults: Fault[];
}

/** What the calls of one pass share. */
export interface Errand {
  signal: AbortSignal;
  /** How much longer they may wait for limits, in all. */
  patienceMs: number;
}

interface Budget {
  query: number;
  after: number;
  reset_in_x_seconds: number;
}

/** Sends one call at a time, and none that a limit is known to turn away. */
export class MondayClient {
  /** monday.com's clock at its latest reply, rounded down to the second. */
  now = 0;
  readonly #url: string;
  readonly #token: string;
  /** What each operation cost when it was last sent. */
  readonly #costs = new Map<string, number>();
  #budget = { left: Infinity, until: 0 };
  #limit = { code: '', until: 0 };

  constructor(url: string, token: string) {
    this.#url = url;
    this.#token = token;
  }

  /** By this machine's clock. In the past when no limit is in the way. */
  get limitedUntil(): number {
    return this.#limit.until;
  }

  async send<Data>(operation: Operation, errand: Errand): Promise<Answer<Data>> {
    for (;;) {
      await this.#awaitRoom(operation.name, errand);
      const reply = await request({
        url: this.#url,
        headers: { authorization: this.#token, 'api-version': API_VERSION, 'content-type': 'application/json' },
        ...{ body: bodyOf(operation), seconds: REQUEST_SECONDS, mostBytes: 50e6, signal: errand.signal },
      });
      if (reply.type !== 'reply') throw errorForSilence(reply);
      this.now = Date.parse(reply.headers.get('date') ?? '') || Date.now();
      const { data } = Object(jsonIn(reply));
      if (data?.complexity) this.#spent(operation.name, data.complexity);
      const faults = faultsIn(reply, this.now);
      const limit = faults.find(({ waitSeconds }) => waitSeconds);
      if (limit) this.#limit = { code: limit.code, until: Date.now() + Math.max(limit.waitSeconds ?? 0, 1) * 1000 };
      // Half an answer to a query would read as a missing item, or as an empty log.
      const partial = operation.kind === 'mutation' && faults.some(({ field }) => field);
      if (data && (faults.length === 0 || partial)) return { data, faults };
      if (!limit) throw errorFor(faults[0] ?? { code: 'no data', message: '' }, reply.status);
    }
  }

  #spent(name: string, { query, after, reset_in_x_seconds: seconds }: Budget): void {
    this.#costs.set(name, query);
    this.#budget = { left: after, until: Date.now() + seconds * 1000 };
  }

  async #awaitRoom(name: string, errand: Errand): Promise<void> {
    const { left, until } = this.#budget;
    const tooDear = (this.#costs.get(name) ?? 0) > left;
    if (tooDear && until > this.#limit.until) this.#limit = { code: 'the complexity budget', until };
    const waitMs = this.#limit.until - Date.now();
    if (waitMs <= 0) return;
    if (waitMs > errand.patienceMs) {
      const { code } = this.#limit;
      const why = code === DAILY_LIMIT ? "The account's calls for today are used up." : `Calls are limited (${code}).`;
      throw new TurnedAway('monday-limited', why, CATCHES_UP);
    }
    errand.patienceMs -= waitMs;
    await sleep(waitMs, undefined, { signal: errand.signal });
  }
}

function bodyOf({ kind, name, variables, fields }: Operation): string {
  const entries = Object.entries(variables);
  const declared = entries.map(([variable, [type]]) => `$${variable}: ${type}`).join(', ');
  return JSON.stringify({
    query: `${kind} ${name}(${declared}) { ${fields} complexity { query after reset_in_x_seconds } }`,
    variables: Object.fromEntries(entries.map(([variable, [, value]]) => [variable, value])),
  });
}
