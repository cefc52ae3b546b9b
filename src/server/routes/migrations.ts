import { createRoute, z } from '@hono/zod-openapi';
import { DroverError } from '../../model/errors.ts';
import { pauseAs, resumeAs } from '../../stages/rollout/pausing.ts';
import type { App, Desk } from '../context.ts';
import { migrationNamed, migrationsOf, overviewOf } from '../read/overview.ts';
import { migration, overview } from '../shapes/overview.ts';
import { json, jsonBody, REFUSED } from './describe.ts';

const name = z.string().max(100);
const params = z.object({ name });
const responses = { 200: json(migration, 'The migration as it now is.'), ...REFUSED };

export function addMigrationRoutes(app: App, desk: Desk): void {
  app.openapi(
    createRoute({
      ...{ method: 'get', path: '/api/migrations', operationId: 'listMigrations', summary: 'Every migration' },
      responses: { 200: json(z.object({ migrations: z.array(migration) }), 'By name.'), ...REFUSED },
    }),
    async (c) => c.json({ migrations: await migrationsOf(desk) }, 200),
  );

  app.openapi(
    createRoute({
      method: 'get',
      path: '/api/overview',
      operationId: 'getOverview',
      summary: 'The figures of one migration, or of the whole board',
      request: { query: z.strictObject({ migration: name.optional() }) },
      responses: { 200: json(overview, 'The figures.'), ...REFUSED },
    }),
    async (c) => c.json(await overviewOf(desk, c.req.valid('query').migration), 200),
  );

  app.openapi(
    createRoute({
      method: 'post',
      path: '/api/migrations/{name}/pause',
      operationId: 'pauseMigration',
      summary: 'Open and merge nothing more, but for reverts',
      request: {
        params,
        body: { ...jsonBody(z.strictObject({ reason: z.string().max(500).optional() })), required: false },
      },
      responses,
    }),
    async (c) => {
      const found = await migrationNamed(desk, c.req.valid('param').name);
      await pauseAs(desk.board, found.name, c.var.bearer.name, c.req.valid('json').reason);
      return c.json(await migrationNamed(desk, found.name), 200);
    },
  );

  app.openapi(
    createRoute({
      method: 'post',
      path: '/api/migrations/{name}/resume',
      operationId: 'resumeMigration',
      summary: 'Go on after a pause. The breaker counts afresh',
      request: {
        params,
        body: jsonBody(z.strictObject({ pausedAt: z.string().max(40).describe('`paused.at`, as you saw it.') })),
      },
      responses,
    }),
    async (c) => {
      const found = await migrationNamed(desk, c.req.valid('param').name);
      if (found.paused && found.paused.at !== c.req.valid('json').pausedAt) {
        throw new DroverError('stale', `${found.name} has been paused anew. ${found.paused.why}`);
      }
      await resumeAs(desk.board, found.name, c.var.bearer.name);
      return c.json(await migrationNamed(desk, found.name), 200);
    },
  );
}
