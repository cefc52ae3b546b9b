import { codeOf } from '../model/errors.ts';

interface Outgoing {
  /** A user and a password in it are sent as Basic credentials. */
  url: string;
  headers?: Readonly<Record<string, string>>;
  /** Makes it a POST. */
  body?: string;
  seconds: number;
  mostBytes: number;
  signal?: AbortSignal;
}

export interface Reply {
  type: 'reply';
  status: number;
  headers: Headers;
  text: string;
  /** False when the body went on after `mostBytes`. */
  whole: boolean;
}

export interface NoReply {
  /** Only a `lost` request can have reached the server. */
  type: 'invalid' | 'untrusted' | 'unreachable' | 'turned-away' | 'lost';
  /** Never quotes the URL or a header, as fetch's own errors do. */
  why: string;
}

/** One request, with no retry and no redirect. It throws only when the signal aborts. */
export async function request(outgoing: Outgoing): Promise<Reply | NoReply> {
  const { body, seconds, mostBytes, signal } = outgoing;
  signal?.throwIfAborted();
  const addressed = addressOf(outgoing);
  if ('why' in addressed) return addressed;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), seconds * 1000);
  try {
    const response = await fetch(addressed.url, {
      ...{ method: body === undefined ? 'GET' : 'POST', headers: addressed.headers, body, redirect: 'manual' },
      signal: signal ? AbortSignal.any([signal, late.signal]) : late.signal,
    });
    return { type: 'reply', status: response.status, headers: response.headers, ...(await read(response, mostBytes)) };
  } catch (error) {
    signal?.throwIfAborted();
    return late.signal.aborted ? { type: 'lost', why: `no whole reply in ${seconds} s` } : noReplyFor(error);
  } finally {
    clearTimeout(timer);
  }
}

export function jsonIn({ text }: Reply): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function addressOf(given: Pick<Outgoing, 'url' | 'headers'>): { url: URL; headers: Headers } | NoReply {
  const url = URL.canParse(given.url) ? new URL(given.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return { type: 'invalid', why: 'the address is not an HTTP URL' };
  try {
    const headers = new Headers(given.headers);
    if ((url.username || url.password) && !headers.has('authorization')) {
      const pair = decodeURIComponent(`${url.username}:${url.password}`);
      headers.set('authorization', `Basic ${Buffer.from(pair).toString('base64')}`);
    }
    [url.username, url.password] = ['', ''];
    return { url, headers };
  } catch {
    return { type: 'invalid', why: 'a header or a credential holds a character that HTTP cannot carry' };
  }
}

async function read(response: Response, mostBytes: number): Promise<Pick<Reply, 'text' | 'whole'>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > mostBytes) break;
  }
  return { text: new TextDecoder().decode(Buffer.concat(chunks).subarray(0, mostBytes)), whole: size <= mostBytes };
}

function noReplyFor(error: unknown): NoReply {
  const outer: unknown = Object(error).cause;
  // A host with several addresses fails once for each.
  const cause: unknown = outer instanceof AggregateError ? outer.errors[0] : outer;
  const code = codeOf(cause);
  if (Object(cause).message === 'bad port') return { type: 'invalid', why: 'fetch does not allow that port' };
  if (!code) return { type: 'lost', why: 'the request failed' };
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return { type: 'untrusted', why: `its certificate is not trusted (${code}; see NODE_EXTRA_CA_CERTS)` };
  }
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') return { type: 'invalid', why: 'it does not speak HTTPS' };
  if (/^UND_ERR_(INVALID_ARG|NOT_SUPPORTED)$/.test(code)) return { type: 'invalid', why: 'fetch refuses a header' };
  if (code === 'ECONNREFUSED') return { type: 'turned-away', why: code };
  const early = code === 'UND_ERR_CONNECT_TIMEOUT' || ['connect', 'getaddrinfo'].includes(Object(cause).syscall);
  return { type: early ? 'unreachable' : 'lost', why: code };
}
