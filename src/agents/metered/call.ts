import { DroverError, messageOf } from '../../model/errors.ts';
import { type Leash, Throttled } from '../agent.ts';
import { Failure } from './failure.ts';
import type { Model } from './model.ts';
import { LONGEST_PAUSE_MS } from './pace.ts';
import { type Outgoing, post } from './post.ts';
import type { Usage } from './tariff.ts';

export interface Reply {
  text: string;
  usage: Usage;
  /** Why the conversation cannot go on. */
  unfinished?: string;
}

export type Outcome<T> = { reply: T } | { unfinished: string };

/** Makes sense of a whole event stream, or throws a `Failure`. */
type Reader<T> = (events: string) => T | Promise<T>;
type Purse = Pick<Leash, 'reserve' | 'signal'>;

export const REFUSED = 'The model refused the task.';
export const CUT_AT_LIMIT = 'The reply was cut at the length limit.';

const TRIES = 5;
const FIRST_PAUSE_MS = 500;
const SILENCE_MS = 5 * 60_000;
/** A token may come in an event of its own, and some events repeat the request's tools. */
const BYTES_PER_TOKEN = 512;
const SPARE_BYTES = 512 * 1024;

/** The only way to a provider: each try is paced, reserved and settled. */
export async function call<T extends Reply>(
  model: Model,
  purse: Purse,
  request: Outgoing,
  read: Reader<T>,
): Promise<Outcome<T>> {
  for (let tries = 1; ; tries++) {
    await model.pace.wait(model, purse.signal);
    const result = await tryOnce(model, purse, request, read);
    purse.signal.throwIfAborted();
    if (!(result instanceof Failure)) return { reply: result };
    const { kind, message, details } = result;
    if (kind === 'too-long') return { unfinished: `The conversation grew too long. ${message}` };
    if (kind === 'refused') {
      throw new DroverError('model-refused', `${model.name} refused the request. ${message}`, advice(model, result));
    }
    if (tries < TRIES) {
      model.pace.pause(details.pauseMs ?? FIRST_PAUSE_MS * 2 ** (tries - 1));
      continue;
    }
    model.pace.pause(details.pauseMs ?? 0);
    if (kind === 'throttled') {
      const until = new Date(Date.now() + Math.max(details.pauseMs ?? 0, LONGEST_PAUSE_MS));
      throw new Throttled(`${model.name} still limits the rate after ${TRIES} tries. ${message}`, until);
    }
    throw new DroverError(
      'model-unavailable',
      `${model.name} gave no answer in ${TRIES} tries. ${message}`,
      `Check that ${new URL(model.endpoint.url).origin} is up and can be reached, then try again.`,
    );
  }
}

async function tryOnce<T extends Reply>(
  model: Model,
  purse: Purse,
  request: Outgoing,
  read: Reader<T>,
): Promise<T | Failure> {
  const { signal } = purse;
  const most = model.tariff.most(Buffer.byteLength(request.body), model.maxOutputTokens);
  const unknown = { ...most, assumed: true };
  const maxBytes = model.maxOutputTokens * BYTES_PER_TOKEN + SPARE_BYTES;
  const reservation = await purse.reserve(model.name, most);
  if (signal.aborted) {
    await reservation.settle({ charge: null, error: messageOf(signal.reason) });
    throw signal.reason;
  }
  let reply: T;
  try {
    reply = await read(await post(request, { signal, maxBytes, silenceMs: SILENCE_MS }));
  } catch (error) {
    const free = error instanceof Failure && error.details.free;
    const message = printable(messageOf(signal.aborted ? signal.reason : error), model);
    await reservation.settle({ charge: free ? null : unknown, error: message });
    if (error instanceof Failure) return new Failure(error.kind, message, error.details);
    throw error;
  }
  const charge = isReported(reply.usage) ? model.tariff.charge(reply.usage) : unknown;
  await reservation.settle({ charge, reply: reply.text, error: reply.unfinished });
  return reply;
}

/** No request has no input and no reply no output, so a 0 comes from a server that does not count. */
function isReported(usage: Usage): boolean {
  return usage.input > 0 && usage.output > 0 && Object.values(usage).every((n) => Number.isSafeInteger(n) && n >= 0);
}

/** A provider's error may quote the key, and a proxy's may be a whole page. */
function printable(message: string, { endpoint: { key } }: Model): string {
  // A shorter key is a placeholder, whose letters may be in any word.
  const masked = key && key.length >= 8 ? message.replaceAll(key, '***') : message;
  return masked.replace(/\s+/g, ' ').slice(0, 500);
}

function advice({ provider, id, endpoint }: Model, { details: { status } }: Failure): string {
  if (status === 401 || status === 403) return `Check the key in ${endpoint.keyEnv}, and that it may use ${id}.`;
  if (status === 402 || status === 429) return "Add credit to the account, or raise the account's limit.";
  if (status !== 404) return "Check the account, and the agent's model, `baseUrl` and `maxOutputTokens`.";
  const other = provider === 'openai' ? ` For a server with only Chat Completions, use openai-compatible/${id}.` : '';
  return `Check the model's name and the base URL.${other}`;
}
