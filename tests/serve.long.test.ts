import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { storiesOn } from './support/forge-story.ts';
import { startGitea } from './support/forges/gitea.ts';
import { LARGE, largeBoard } from './support/large-board.ts';
import { startPrometheus } from './support/prometheus.ts';
import { serve } from './support/serve.ts';

const test = storiesOn(startGitea);

test("Gitea's webhook wakes a row long before its next poll, and leaves the others asleep", async ({ user, scene }) => {
  const [hooked, polled] = [await scene.repo('hooked'), await scene.repo('polled')];
  await scene.plan({ targets: [`gitea:${scene.org.name}/*`] });
  user.env.GITEA_WEBHOOK_SECRET = 'between us';
  const server = await serve(user, 'm.ts', '--auto-merge', '--poll', '3600');
  await hooked.webhook(`${server.url}/webhooks/gitea`, 'between us');
  await polled.webhook(`${server.url}/webhooks/gitea`, 'another secret');
  const rows = async () => (await server.get('/api/rows?sort=name')).rows;
  const patience = { timeout: 90_000, interval: 200 };
  for (const repo of [hooked, polled]) await repo.status(await repo.git('rev-parse', 'HEAD'), 'smoke', 'passed');
  await vi.waitUntil(
    async () => (await rows()).filter(({ status, waits }) => status === 'open' && waits.length > 0).length === 2,
    patience,
  );
  await sleep(5000);

  await scene.ciEverywhere();
  await vi.waitUntil(async () => (await rows())[0].status === 'merged', patience);
  expect((await rows())[1].status).toBe('open');
  await server.stop();
  await scene.settle();
  expect((await user.rows()).map(({ status }) => status)).toEqual(['merged', 'merged']);
});

test("a real Prometheus scrapes with a viewer's token, and counts what the board holds", async ({ user }) => {
  await largeBoard(join(user.dir, '.drover'), 200);
  const credentials = (await user.drover('token', 'create', 'prometheus')).stdout;
  const server = await serve(user);
  await Promise.all(['/api/rows/1', '/api/rows/2', '/made/up'].map((path) => server.get(path)));
  const prometheus = await startPrometheus({
    ...{ job_name: 'drover', scrape_interval: '1s', authorization: { credentials } },
    static_configs: [{ targets: [new URL(server.url).host] }],
  });
  onTestFinished(prometheus.stop);
  async function samples(query) {
    const response = await fetch(`${prometheus.url}/api/v1/query?${new URLSearchParams({ query })}`);
    return (await response.json()).data.result.map(({ value }) => Number(value[1]));
  }
  await expect.poll(() => samples('sum(drover_rows)'), { timeout: 60_000, interval: 250 }).toEqual([200]);
  const stuck = (await user.rows()).filter(({ status }) => status === 'stuck').length;
  expect(await samples(`drover_rows{migration="${LARGE}",status="stuck"}`)).toEqual([stuck]);
  expect(await samples('drover_http_request_duration_seconds_count{route="/api/rows/:id"}')).toEqual([2]);
  expect(await samples('{route=~".*made.*"}')).toEqual([]);
});
