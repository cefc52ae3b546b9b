import { z } from 'zod';
import { codeOf, DroverError } from '../../model/errors.ts';
import { clipLine } from '../clip.ts';
import { jsonIn, type NoReply, type Reply } from '../request.ts';

/** Linear is down or throttles, so the same request may work later. */
export class LinearAway extends DroverError {
  constructor(code: 'linear-unavailable' | 'linear-throttled', message: string) {
    super(code, `${message} Rows go on as far as their merge, and tickets catch up later.`);
  }
}

/** Linear has refused one request, and may well take others. */
export const REFUSED = 'linear-refused';

/** Whether a run may start in spite of it. A refusal that names no cause can be Linear's own fault. */
export const isPassing = (error: unknown): boolean => error instanceof LinearAway || codeOf(error) === REFUSED;

const BAD_URL = 'Check LINEAR_API_URL, or unset it.';
const DEFAULT_WAIT_MS = 60_000;
const MAX_WAIT_MS = 3600_000;

const text = z.string().optional().catch(undefined);
const extensions = z.object({ code: text, type: text, userPresentableMessage: text });
const errorsSchema = z.object({ errors: z.array(z.object({ message: text, extensions: extensions.optional() })) });

export const throttled = (): LinearAway => new LinearAway('linear-throttled', "The API key is at Linear's rate limit.");

export function failureToReach({ type, why }: NoReply): DroverError {
  return type === 'invalid' || type === 'untrusted'
    ? new DroverError('linear-setup', `Linear cannot be asked: ${why}.`, 'Check LINEAR_API_KEY and LINEAR_API_URL.')
    : new LinearAway('linear-unavailable', `Linear cannot be reached (${why}).`);
}

/** The status says little: a rate limit comes with 400, and other errors with 200. */
export function failureIn(reply: Reply, mask: (text: string) => string): DroverError | undefined {
  const { status } = reply;
  const errors = errorsSchema.safeParse(jsonIn(reply)).data?.errors ?? [];
  const has = (...kinds: string[]): boolean =>
    errors.some(({ extensions: { code = '', type = '' } = {} }) => kinds.includes(code) || kinds.includes(type));
  if (status === 429 || has('RATELIMITED', 'ratelimited')) return throttled();
  if (status === 401 || has('AUTHENTICATION_ERROR', 'authentication error')) {
    const next = "Make a personal API key in Linear's settings, under Security & access.";
    return new DroverError('linear-key-refused', 'Linear does not accept LINEAR_API_KEY.', next);
  }
  if (status >= 500 || status === 408 || has('internal error', 'network error', 'lock timeout')) {
    return new LinearAway('linear-unavailable', `Linear has an error of its own (HTTP ${status}).`);
  }
  const [first] = errors;
  if (first) {
    const said = clipLine(mask(first.extensions?.userPresentableMessage ?? first.message ?? 'no reason'), 300);
    return new DroverError(REFUSED, `Linear refuses: ${said}`, 'Check what LINEAR_API_KEY may read and write.');
  }
  return status === 200 ? undefined : new DroverError('linear-setup', `Linear answers with HTTP ${status}.`, BAD_URL);
}

/** Until when nothing more should be sent: after a refusal, or when a budget has no room for the same request again. */
export function restUntil(headers: Headers, wasThrottled: boolean): number {
  const numberIn = (name: string): number => Number.parseFloat(headers.get(name) ?? '');
  const needs = { requests: 1, 'endpoint-requests': 1, complexity: numberIn('x-complexity') || 1 };
  const resets = Object.entries(needs)
    .filter(([budget, need]) => numberIn(`x-ratelimit-${budget}-remaining`) < need)
    .map(([budget]) => numberIn(`x-ratelimit-${budget}-reset`) - Date.now());
  const told = [numberIn('retry-after') * 1000, Math.max(...resets)].find((ms) => ms > 0);
  return Date.now() + Math.min(told ?? (wasThrottled ? DEFAULT_WAIT_MS : 0), MAX_WAIT_MS);
}
