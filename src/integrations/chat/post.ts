import { type Reply, request } from '../request.ts';
import type { Delivery } from './news.ts';

interface Post {
  /** What errors call the receiver, since a webhook's address is its secret. */
  name: string;
  url: string;
  headers?: Readonly<Record<string, string>>;
  body: string;
  /** Reads a reply with a status of 2xx. */
  accepted(reply: Reply): Delivery;
}

const RETRY_SECONDS = { usual: 60, least: 1, most: 3600 };

/** Where it is in doubt whether a message arrived, the answer is `unknown`, so that no news is told twice. */
export async function post({ name, url, headers, body, accepted }: Post): Promise<Delivery> {
  const all = { 'content-type': 'application/json; charset=utf-8', ...headers };
  const reply = await request({ url, headers: all, body, seconds: 15, mostBytes: 2 ** 18 });
  if (reply.type === 'lost') return { type: 'unknown', message: `${name} did not answer: ${reply.why}.` };
  if (reply.type !== 'reply') {
    const message = `${name} cannot be reached: ${reply.why}.`;
    const lasting = reply.type === 'invalid' || reply.type === 'untrusted';
    return lasting ? { type: 'refused', message } : { type: 'refused', message, retryAt: retryAtOf() };
  }

  const { status, text } = reply;
  if (status < 300) return accepted(reply);
  // An error page may quote the address, so only a bare code such as `channel_is_archived` is passed on.
  const code = /^[a-z_]{1,60}$/.test(text) && !url.includes(text) ? ` (${text})` : '';
  const message = `${name} answered ${status}${code}.`;
  if ([408, 429, 503].includes(status)) return { type: 'refused', message, retryAt: retryAtOf(reply) };
  // Some receivers act on a POST and then redirect to its result.
  return { type: status >= 500 || status === 302 || status === 303 ? 'unknown' : 'refused', message };
}

export function retryAtOf(reply?: Reply): Date {
  const after = reply?.headers.get('retry-after') ?? '';
  const asked = /^\d+(\.\d+)?$/.test(after) ? Number(after) : (Date.parse(after) - Date.now()) / 1000;
  const seconds = Number.isNaN(asked) ? RETRY_SECONDS.usual : asked;
  return new Date(Date.now() + Math.min(Math.max(seconds, RETRY_SECONDS.least), RETRY_SECONDS.most) * 1000);
}
