import { OpenAPIHono } from '@hono/zod-openapi';
import { secureHeaders } from 'hono/secure-headers';
import { Registry } from 'prom-client';
import { DroverError } from '../model/errors.ts';
import type { App, Desk, Env } from './context.ts';
import { tokenRequired } from './guards/access.ts';
import { bodiesUpTo } from './guards/body.ts';
import { type Site, sameSiteOnly } from './guards/site.ts';
import { answerFailure } from './refusal.ts';
import { addChangeRoutes } from './routes/changes.ts';
import { addFrontRoutes, type Front } from './routes/front.ts';
import { addJobRoutes } from './routes/jobs.ts';
import { addMetricRoutes, requestTimer } from './routes/metrics.ts';
import { addMigrationRoutes } from './routes/migrations.ts';
import { addRowRoutes } from './routes/row.ts';
import { addRowListRoutes } from './routes/rows.ts';
import { addSteeringRoutes } from './routes/steering.ts';
import { addWebhookRoutes, WEBHOOK_PATHS } from './routes/webhooks.ts';
import { addWorkerRoutes } from './routes/workers.ts';

const MAX_BODY_KB = 256;
const MAX_WEBHOOK_KB = 5 * 1024;
const SHOWN_ISSUES = 3;

export function createApp(desk: Desk, site: Site, front: Front): App {
  const app = new OpenAPIHono<Env>({
    defaultHook(result) {
      if (result.success) return;
      const flaws = result.error.issues.map(({ path, message }) =>
        [path.join('.'), message].filter(Boolean).join(': '),
      );
      throw new DroverError(
        'bad-request',
        flaws.slice(0, SHOWN_ISSUES).join('\n').slice(0, 1000),
        'See /openapi.json.',
      );
    },
  });
  const requests = new Registry();
  const [small, large] = [bodiesUpTo(MAX_BODY_KB), bodiesUpTo(MAX_WEBHOOK_KB)];

  app.use(requestTimer(requests));
  // Whether a host is for HTTPS alone is the business of the proxy that serves it so.
  app.use(secureHeaders({ xFrameOptions: 'DENY', strictTransportSecurity: false }));
  app.use((c, next) => {
    c.header('Cache-Control', 'no-store');
    return next();
  });
  app.use(sameSiteOnly(site), tokenRequired(desk, WEBHOOK_PATHS));
  app.use((c, next) => (WEBHOOK_PATHS.includes(c.req.path) ? large : small)(c, next));

  addFrontRoutes(app, front);
  addMigrationRoutes(app, desk);
  addWorkerRoutes(app, desk);
  addRowListRoutes(app, desk);
  addRowRoutes(app, desk);
  addSteeringRoutes(app, desk);
  addChangeRoutes(app, desk);
  addMetricRoutes(app, desk, requests);
  addWebhookRoutes(app, desk);
  addJobRoutes(app, desk);

  app.notFound(() => {
    throw new DroverError('not-found', 'There is no such route.', 'See /openapi.json.');
  });
  return app.onError((error, c) => answerFailure(error, c, desk.warn)) as App;
}
