import { createRoute, z } from '@hono/zod-openapi';
import type { App, Desk } from '../context.ts';
import { migrationNamed } from '../read/overview.ts';
import { workforceOf } from '../read/workers.ts';
import { type Workforce, workforce } from '../shapes/workers.ts';
import { json, REFUSED } from './describe.ts';

const LISTED_ROWS = 20;

export function addWorkerRoutes(app: App, desk: Desk): void {
  const migration = z.string().max(100).optional().describe('Narrows the rows that no worker takes.');
  app.openapi(
    createRoute({
      method: 'get',
      path: '/api/workers',
      operationId: 'listWorkers',
      summary: 'The workers, and the rows that none of them takes',
      request: { query: z.strictObject({ migration }) },
      responses: { 200: json(workforce, 'On SQLite there are none.'), ...REFUSED },
    }),
    async (c) => c.json(await shownWorkforce(desk, c.req.valid('query').migration), 200),
  );
}

async function shownWorkforce(desk: Desk, name: string | undefined): Promise<Workforce> {
  const { board, secrets } = desk;
  const names = name === undefined ? await board.migrations() : [(await migrationNamed(desk, name)).name];
  const { isShared, workers, declined } = await workforceOf(board, names);
  return {
    shared: isShared,
    workers: workers.map((worker) => ({
      ...worker,
      migrations: worker.migrations.map((post) => ({ ...post, refusal: post.refusal && secrets.mask(post.refusal) })),
    })),
    declined: [...declined].slice(0, LISTED_ROWS).map(([row, why]) => ({ row, why: secrets.mask(why) })),
    declinedCount: declined.size,
  };
}
