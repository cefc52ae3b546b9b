import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { DroverError } from '../../model/errors.ts';
import { ForgeBusy } from '../forge.ts';
import { EtagCache } from './etag-cache.ts';
import { exchange, type Incoming, type Limits, type Outgoing } from './exchange.ts';
import { failureOf, isThrottled, pauseAskedIn, withoutSecrets } from './failure.ts';
import { Pacer } from './pacer.ts';
import type { RestOptions } from './rest.ts';

interface Call extends Omit<Outgoing, 'headers'> {
  write: boolean;
  expect?: readonly number[];
  /** Ask without an ETag. */
  afresh?: boolean;
}

export type Answer = Incoming & { unchanged?: boolean };

export interface SendLimits extends Limits {
  concurrency: number;
  /** The pause before each repeat of a read. */
  retryMs: readonly number[];
}

/** Makes calls in their turn. What comes back is a success or an expected failure. */
export function sender(options: RestOptions, limits: SendLimits): (call: Call) => Promise<Answer> {
  const pacer = new Pacer(options);
  const cache = new EtagCache(options.cacheDir);
  const reading = pLimit(limits.concurrency);
  const writing = pLimit(options.pace?.writeGapMs ? 1 : limits.concurrency);

  async function once(call: Call): Promise<Answer> {
    const conditional = call.method === 'GET' && !call.tail;
    const kept = conditional && !call.afresh ? await cache.read(call.url) : undefined;
    await pacer.admit(call.write);
    const headers = await headersFor(options, call);
    if (kept) headers.set('if-none-match', (kept.derivable && options.etagOf?.(headers, kept.text)) || kept.etag);
    const request = { ...call, headers };
    if (call.write) await options.beforeWrite?.();
    const reply = await exchange(options, limits, request);
    const asked = reply.foreign ? undefined : pauseAskedIn(reply.headers);
    if (isThrottled(reply)) {
      await pacer.pause(asked);
      throw pacer.throttled();
    }
    // The last request of the hour says so, and so may a server that is down for maintenance.
    await (asked ? pacer.pause(asked) : pacer.served());
    if (reply.status === 304 && kept) {
      const merged = new Headers({ ...kept.headers, ...Object.fromEntries(reply.headers) });
      return { ...reply, status: 200, headers: merged, text: kept.text, unchanged: true };
    }
    if (reply.status === 200 && conditional && !reply.foreign && withoutSecrets(reply.text, headers) === reply.text) {
      await cache.write(call.url, reply, options.etagOf?.(headers, reply.text));
    }
    if (reply.status < 300 && !call.tail) return reply;
    const clean = { ...reply, text: withoutSecrets(reply.text, headers) };
    // Another host's 404 does not say that the forge lacks the thing.
    const expected = call.expect?.includes(reply.status) && (call.tail || !reply.foreign);
    if (reply.status < 300 || expected) return clean;
    throw failureOf(options, request, clean);
  }

  return async (call) => {
    if (call.write) return writing(once, call);
    for (const pauseMs of limits.retryMs) {
      try {
        return await reading(once, call);
      } catch (error) {
        if (!(error instanceof ForgeBusy)) throw error;
        // Where the end is known, the pacer sits the wait out or refuses at once.
        if (!error.until) await sleep(pauseMs, undefined, { signal: options.signal }).catch(() => {});
      }
    }
    return reading(once, call);
  };
}

async function headersFor(options: RestOptions, call: Call): Promise<Headers> {
  const given = await options.headers();
  const headers = new Headers({ accept: call.tail ? '*/*' : 'application/json', 'user-agent': 'drover' });
  if (call.body !== undefined) headers.set('content-type', 'application/json');
  try {
    for (const [name, value] of Object.entries(given)) headers.set(name, value);
  } catch {
    // The error would quote the value.
    const message = `${options.variable} holds a line break or another character that no token has.`;
    throw new DroverError('forge-unauthorized', message, 'Set it to the token alone.');
  }
  return headers;
}
