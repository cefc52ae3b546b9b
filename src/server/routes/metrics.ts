import { createRoute } from '@hono/zod-openapi';
import type { MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import { Gauge, Histogram, Registry } from 'prom-client';
import type { App, Desk } from '../context.ts';
import { migrationsOf } from '../read/overview.ts';
import { serves, workforceOf } from '../read/workers.ts';
import { REFUSED, textOf } from './describe.ts';

const SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5];

/** Times every request, by route and never by path, so that callers cannot invent series. */
export function requestTimer(registry: Registry): MiddlewareHandler {
  const durations = new Histogram({
    ...{ name: 'drover_http_request_duration_seconds', help: 'Time to answer a request.', buckets: SECONDS },
    ...{ labelNames: ['route', 'status'], registers: [registry] },
  });
  return async (c, next) => {
    const stop = durations.startTimer();
    await next();
    stop({ route: routePath(c, -1), status: c.res.status });
  };
}

export function addMetricRoutes(app: App, desk: Desk, requests: Registry): void {
  app.openapi(
    createRoute({
      ...{ method: 'get', path: '/metrics', operationId: 'getMetrics', summary: 'For Prometheus' },
      responses: { 200: textOf('text/plain', "In Prometheus's text format."), ...REFUSED },
    }),
    async (c) => {
      const all = Registry.merge([await boardGauges(desk), await workerGauges(desk), requests]);
      return c.body(await all.metrics(), 200, { 'Content-Type': all.contentType });
    },
  );
}

/** Made afresh for each scrape, so that a series goes when its last row does. */
async function boardGauges(desk: Desk): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labels: string[]): Gauge =>
    new Gauge({ name: `drover_${name}`, help, labelNames: ['migration', ...labels], registers: [registry] });
  const rows = gauge('rows', 'Rows by status.', 'status');
  const risks = gauge('scored_rows', 'Rows by risk.', 'risk');
  const stuck = gauge('stuck_rows', 'Stuck rows by the code of their reason.', 'code');
  const unaided = gauge('unaided_rows', 'Rows that came to a good end with no person.');
  const spent = gauge('spent_usd', 'What models have cost.');
  const budget = gauge('budget_usd', 'The cap on that, where there is one.');
  const paused = gauge('paused', '1 while the migration is paused.');
  const running = gauge('running', '1 while some process moves its rows.');
  for (const { name: migration, ...state } of await migrationsOf(desk)) {
    const tally = desk.catalogue.tally(migration);
    for (const [status, count] of Object.entries(state.statuses)) rows.set({ migration, status }, count);
    for (const risk of [1, 2, 3, 4, 5]) risks.set({ migration, risk }, tally.risks.get(risk) ?? 0);
    for (const [code, count] of tally.codes) stuck.set({ migration, code }, count);
    unaided.set({ migration }, tally.unaided);
    spent.set({ migration }, state.spentUsd);
    if (state.budgetUsd !== null) budget.set({ migration }, state.budgetUsd);
    paused.set({ migration }, Number(state.paused !== null));
    running.set({ migration }, Number(state.running));
  }
  return registry;
}

/** Counted, with no series for each worker, as a pod has a new name after every restart. */
async function workerGauges({ board }: Desk): Promise<Registry> {
  const registry = new Registry();
  const { isShared, workers } = await workforceOf(board, []);
  if (!isShared) return registry;
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `drover_${name}`, help, labelNames, registers: [registry] });
  const living = gauge('workers', 'Workers by state.', 'state');
  const slots = gauge('worker_slots', 'Rows that the workers can hold at a time.');
  const busy = gauge('worker_busy_slots', 'Rows that they hold.');
  const serving = gauge('serving_workers', 'Workers that serve the migration.', 'migration');
  for (const state of ['ready', 'draining']) living.set({ state }, 0);
  for (const worker of workers) {
    living.inc({ state: worker.state });
    slots.inc(worker.slots);
    busy.inc(worker.rows.length);
  }
  for (const migration of new Set((await board.orders.standing()).map((order) => order.migration))) {
    serving.set({ migration }, workers.filter((worker) => serves(worker, migration)).length);
  }
  return registry;
}
