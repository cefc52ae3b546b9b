import { codeOf, messageOf } from '../../model/errors.ts';
import { Failure, httpFailure } from './failure.ts';

export interface Outgoing {
  url: string;
  headers: RequestInit['headers'];
  body: string;
}

interface Bounds {
  signal: AbortSignal;
  maxBytes: number;
  silenceMs: number;
}

/**
 * Sends one request and gives the whole text of its event stream, or throws a `Failure`.
 * Nobody acts on half a reply: it is streamed so that a slow model can be told from a dead one.
 */
export async function post({ url, headers, body }: Outgoing, { signal, maxBytes, silenceMs }: Bounds): Promise<string> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const silence = setTimeout(end, silenceMs);
  signal.addEventListener('abort', end);
  let response: Response | undefined;
  try {
    // A redirect would take the key along to another host.
    response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal: ending.signal });
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      silence.refresh();
      bytes += chunk.length;
      if (bytes > maxBytes) throw new Failure('too-long', 'The reply ran on far past the limit on output tokens.');
      chunks.push(chunk);
    }
    const text = Buffer.concat(chunks).toString();
    if (!response.ok) throw httpFailure(response, text);
    if (/^\s*[<{]/.test(text)) throw new Failure('refused', 'The reply is not an event stream.');
    return text;
  } catch (error) {
    if (error instanceof Failure) throw error;
    if (response && !response.ok) throw httpFailure(response, '');
    if (ending.signal.aborted) throw new Failure('passing', `The server was silent for ${silenceMs / 1000} s.`);
    const cause = (error instanceof Error && error.cause) || error;
    const what = response ? 'The reply broke off' : 'The request failed';
    throw new Failure('passing', `${what}: ${messageOf(cause) || codeOf(cause)}`, {
      free: !response && neverConnected(cause),
    });
  } finally {
    clearTimeout(silence);
    signal.removeEventListener('abort', end);
  }
}

/** After any other error, the provider may have read the request and billed it. */
function neverConnected(cause: unknown): boolean {
  if (cause instanceof AggregateError) return cause.errors.every(neverConnected);
  if (!(cause instanceof Error)) return false;
  if ('syscall' in cause && (cause.syscall === 'connect' || cause.syscall === 'getaddrinfo')) return true;
  return (
    cause.message === 'bad port' || /CONNECT_TIMEOUT|CERT|UNABLE_TO_VERIFY|WRONG_VERSION/.test(codeOf(cause) ?? '')
  );
}
