import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { DroverError, messageOf, type Problem } from '../model/errors.ts';

const STATUS_OF: Readonly<Record<string, ContentfulStatusCode>> = {
  'bad-request': 400,
  unauthorized: 401,
  'bad-host': 403,
  'cross-site': 403,
  forbidden: 403,
  'not-found': 404,
  'unknown-row': 404,
  'unknown-migration': 404,
  stale: 409,
  'too-large': 413,
  refused: 422,
  'too-many-requests': 429,
};

export const problemOf = ({ code, message, next }: Problem): Problem => ({ code, message, next });

/** Every failure has the same form. The cause of an unexpected one goes to the operator, and not to the caller. */
export function answerFailure(error: unknown, c: Context, warn: (text: string) => void): Response {
  if (error instanceof HTTPException && error.status < 500) {
    return c.json({ error: { code: 'bad-request', message: error.message } }, error.status);
  }
  const status = error instanceof DroverError && STATUS_OF[error.code];
  if (status === 401) c.header('WWW-Authenticate', 'Bearer');
  if (status) return c.json({ error: problemOf(error) }, status);
  warn(`${c.req.method} ${c.req.path} failed: ${messageOf(error)}`);
  return c.json({ error: { code: 'server-error', message: 'The server failed.', next: 'Its output says why.' } }, 500);
}
