import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { ForgeBusy } from '../../forges/forge.ts';
import { type Admit, lookupOf } from '../../integrations/network/admit.ts';
import { portOf } from '../../integrations/network/host-list.ts';
import { codeOf, DroverError } from '../../model/errors.ts';
import type { Send } from './delivery.ts';
import { requestOf, stateOf } from './job.ts';

interface Caller {
  admit: Admit;
  /** The key of the signature. */
  secret(): Promise<string>;
}

const SECONDS = 30;
const MAX_REDIRECTS = 5;
/** These ask for the same request again. After a 302 or a 303 the receiver may have acted already. */
const REPEATING = [301, 307, 308];

export function sendCallback({ admit, secret }: Caller): Send {
  return async (row, report, { signal }) => {
    const { callback_url: given } = requestOf(row);
    if (!given) return 'not asked for';
    const body = JSON.stringify(report);
    const signature = createHmac('sha256', await secret())
      .update(body)
      .digest('hex');
    const headers = {
      ...{ 'content-type': 'application/json', 'user-agent': 'drover', 'x-drover-state': stateOf(row) },
      'x-drover-signature-256': `sha256=${signature}`,
    };
    for (let url = new URL(given), redirects = 0; ; redirects++) {
      const { statusCode: status = 0, headers: got } = await post(url, { headers, body, admit, signal });
      if (status < 300) return 'sent';
      const answered = `${url.host} answered ${status}.`;
      const wait = Number(got['retry-after']) || 0;
      if (status >= 400 && status !== 410)
        throw new ForgeBusy(answered, new Date(Date.now() + Math.min(wait, 3600) * 1000));
      const next = got.location && URL.canParse(got.location, url.href) ? new URL(got.location, url) : undefined;
      const isSound = next && ['https:', url.protocol].includes(next.protocol);
      if (!isSound || !REPEATING.includes(status) || redirects === MAX_REDIRECTS) {
        throw new DroverError('callback-refused', answered);
      }
      url = next;
    }
  };
}

interface Post {
  headers: Record<string, string>;
  body: string;
  admit: Admit;
  signal: AbortSignal;
}

/** Not by `fetch`, which would look the name up again. The reply's body is never read. */
async function post(url: URL, { headers, body, admit, signal }: Post): Promise<IncomingMessage> {
  const lookup = lookupOf(await admit(url.hostname, portOf(url)));
  const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    method: 'POST',
    agent: false,
    headers,
    lookup,
    signal,
  });
  const timer = setTimeout(() => request.destroy(new Error('late')), SECONDS * 1000);
  // After a 101 there is neither a response nor an error.
  const closed = new AbortController();
  request.once('close', () => closed.abort());
  try {
    return (await once(request.end(body), 'response', closed))[0];
  } catch (error) {
    throw new Error(`${url.host} did not answer (${codeOf(error) ?? `in ${SECONDS} s`}).`);
  } finally {
    clearTimeout(timer);
    request.on('error', () => {}).destroy();
  }
}
