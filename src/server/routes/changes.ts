import { createRoute } from '@hono/zod-openapi';
import { streamSSE } from 'hono/streaming';
import { DroverError, messageOf } from '../../model/errors.ts';
import type { App, Desk } from '../context.ts';
import { migrationsOf } from '../read/overview.ts';
import { type Change, change } from '../shapes/common.ts';
import { REFUSED } from './describe.ts';

const TICK_MS = 300;
/** Proxies drop a stream that stays silent. */
const QUIET_TICKS = 50;
const MAX_LISTED = 200;
const MAX_STREAMS = 200;
const MAX_STREAMS_PER_NAME = 50;

export function addChangeRoutes(app: App, desk: Desk): void {
  const { catalogue, signal, warn } = desk;
  const listeners: string[] = [];
  let latest: { at: number; state: Promise<string> } | undefined;
  /** A pause or a loop's end is no row's event. All streams share one look for them. */
  const look = (): Promise<string> => {
    if (!latest || performance.now() - latest.at >= TICK_MS) {
      latest = { at: performance.now(), state: migrationsOf(desk).then((all) => JSON.stringify(all)) };
    }
    return latest.state;
  };

  app.openapi(
    createRoute({
      ...{ method: 'get', path: '/api/changes', operationId: 'followChanges', summary: 'Changes, as they happen' },
      responses: {
        200: {
          description: 'Server-sent events, each with this data.',
          content: { 'text/event-stream': { schema: change } },
        },
        ...REFUSED,
      },
    }),
    (c) => {
      const { bearer, stillValid } = c.var;
      // Nobody would ever read or close the stream.
      if (c.req.method === 'HEAD') return c.body(null, 200);
      if (
        listeners.length >= MAX_STREAMS ||
        listeners.filter((name) => name === bearer.name).length >= MAX_STREAMS_PER_NAME
      ) {
        throw new DroverError('too-many-requests', 'Too many streams are open.');
      }
      listeners.push(bearer.name);
      const changed = new Set<number>();
      const unsubscribe = catalogue.onChange((id) => changed.add(id));
      c.header('X-Accel-Buffering', 'no');
      return streamSSE(c, async (stream) => {
        try {
          let told: string | undefined;
          for (let tick = 1; !stream.aborted && !signal.aborted && (await stillValid()); tick++) {
            const state = await look();
            const all = told === undefined || changed.size > MAX_LISTED;
            const news: Change = { all, rows: all ? [] : [...changed] };
            changed.clear();
            if (all || news.rows.length > 0 || state !== told) await stream.writeSSE({ data: JSON.stringify(news) });
            else if (tick % QUIET_TICKS === 0) await stream.write(':\n\n');
            told = state;
            await stream.sleep(TICK_MS);
          }
        } catch (error) {
          if (!signal.aborted) warn(`A stream of changes failed: ${messageOf(error)}`);
        } finally {
          unsubscribe();
          listeners.splice(listeners.indexOf(bearer.name), 1);
        }
      });
    },
  );
}
