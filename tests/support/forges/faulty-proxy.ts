import { type IncomingMessage, request as send } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { serve } from '../registry.ts';

export interface Call {
  method: string;
  path: string;
  /** It can change something: a push, or a write to the API. */
  writes: boolean;
}

/** What becomes of one call. `before` runs when it arrives, and `after` once the forge has answered. */
export interface Fate {
  fails?: 'before' | 'after';
  /** Otherwise the connection is reset. */
  status?: number;
  before?(): void;
  after?(status: number): void;
}

/** Stands between Drover and a forge on loopback, for git and the API alike. Set `target` and `fateOf` once both exist. */
export async function faultyProxy() {
  const server = await serve(async (request, response) => {
    const { method = 'GET', url: path = '/', headers } = request;
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const writes = method !== 'GET' && !path.endsWith('/git-upload-pack');
    const { fails, status, before, after } = proxy.fateOf({ method, path, writes });
    const fail = () => void (status ? response.writeHead(status).end('The gateway failed.') : response.destroy());
    before?.();
    if (fails === 'before') return fail();
    const reply = await new Promise<IncomingMessage | undefined>((resolve) => {
      send(proxy.target + path, { method, headers, agent: false }, resolve)
        .on('error', () => resolve(undefined))
        .end(body);
    });
    const answer = reply && (await buffer(reply).catch(() => undefined));
    // The forge is down.
    if (!reply || !answer) return fail();
    after?.(reply.statusCode ?? 0);
    if (fails === 'after') return fail();
    response.writeHead(reply.statusCode ?? 502, reply.headers).end(answer);
  });
  const proxy = { url: new URL(server.url).origin, close: server.close, target: '', fateOf: (_: Call): Fate => ({}) };
  return proxy;
}
