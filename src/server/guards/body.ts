import type { MiddlewareHandler } from 'hono';
import { DroverError } from '../../model/errors.ts';

/** Hono's own limit copies the request in a way that fails without its replacement of the global `Request`. */
export function bodiesUpTo(kilobytes: number): MiddlewareHandler {
  return async (c, next) => {
    const { url, method, body, signal } = c.req.raw;
    if (!body) return next();
    const refuseOver = (size: number): void => {
      if (size <= kilobytes * 1024) return;
      // The rest of the body stays unread, so the connection is of no more use.
      c.header('Connection', 'close');
      throw new DroverError('too-large', `A body is at most ${kilobytes} KB.`);
    };
    refuseOver(Number(c.req.header('content-length') ?? 0));
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body.values({ preventCancel: true })) {
      size += chunk.length;
      refuseOver(size);
      chunks.push(chunk);
    }
    const headers = new Headers([...c.req.raw.headers]);
    // No body is no JSON, whatever a script's usual headers say.
    if (size === 0) headers.delete('content-type');
    c.req.raw = new Request(url, { method, headers, signal, body: size > 0 ? Buffer.concat(chunks) : null });
    return next();
  };
}
