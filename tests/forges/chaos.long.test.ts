import fc from 'fast-check';
import { afterAll, expect, vi } from 'vitest';
import { storiesOn } from '../support/forge-story.ts';
import { faultyProxy } from '../support/forges/faulty-proxy.ts';
import { startGitea } from '../support/forges/gitea.ts';
import { startGitHub } from '../support/forges/github.ts';
import { sized } from '../support/size.ts';

const SEED = Number(process.env.DROVER_TEST_SEED ?? 20);
const FORGE = process.env.DROVER_TEST_FORGE ?? 'gitea';
const KILLS = sized(12, 50);
const BATCH = sized(3, 5);

const proxy = await faultyProxy();
const test = storiesOn(async () => {
  const forge = await { gitea: startGitea, github: startGitHub }[FORGE]({ rootUrl: proxy.url });
  proxy.target = forge.url;
  return forge;
});
afterAll(proxy.close);

test(`with ${KILLS} kills and a fifth of all calls failing (${FORGE}, seed ${SEED}), nothing happens twice`, async ({
  user,
  scene,
}) => {
  const diceOf = (seed: number) => fc.sample(fc.noBias(fc.integer({ min: 0, max: 99 })), { seed, numRuns: 50_000 });
  // Writes have dice of their own, so that their fates do not hang on how often a run has polled.
  const dice = { read: diceOf(SEED), write: diceOf(SEED + 1) };
  const counts = { calls: 0, failed: 0, failedAfterWrite: 0, kills: 0, killsAtMerges: 0 };
  const wantsKill = () => counts.kills < KILLS || counts.killsAtMerges === 0;
  let running: ReturnType<typeof user.drover> | undefined;
  proxy.fateOf = ({ path, writes }) => {
    const chance = (percent: number) => dice[writes ? 'write' : 'read'].pop() < percent;
    const fails = chance(20) ? (chance(25) ? 'before' : 'after') : undefined;
    counts.calls++;
    if (fails) counts.failed++;
    if (fails === 'after' && writes) counts.failedAfterWrite++;
    // Writes are where a kill can do harm, so most kills fall on either side of one.
    const kill = () => {
      if (!wantsKill() || !running?.kill('SIGKILL')) return;
      running = undefined;
      counts.kills++;
      if (/\/merge/.test(path)) counts.killsAtMerges++;
    };
    const moment = !fails && chance(writes ? 70 : 5) ? { [chance(50) ? 'before' : 'after']: kill } : {};
    return { fails, status: chance(50) ? 502 : undefined, ...moment };
  };

  const repos = [];
  const allMerged = async () =>
    (await Promise.all(repos.map((repo) => repo.pulls()))).every((pulls) => pulls[0]?.state === 'merged');
  await scene.plan({ ci: { patienceMinutes: 10 } });
  while (wantsKill() || !counts.failedAfterWrite || !(await allMerged())) {
    if (await allMerged())
      for (let added = 0; added < BATCH; added++) repos.push(await scene.repo(`app-${repos.length}`));
    const run = scene.run('--watch', '--poll', '0.5', '--concurrency', '5');
    running = run;
    await vi
      .waitUntil(async () => run.exitCode !== null || !running || (!(await scene.ciEverywhere()) && allMerged()), {
        timeout: 240_000,
        interval: 300,
      })
      .finally(() => run.kill('SIGINT'));
    running = undefined;
    await run;
  }
  await vi.waitUntil(async () => (await scene.run()).stdout.includes(`: ${repos.length} merged`), { timeout: 120_000 });

  console.log({ ...counts, repositories: repos.length });
  expect(Math.abs(counts.failed / counts.calls - 0.2)).toBeLessThan(sized(0.1, 0.05));
  for (const repo of repos) {
    expect(await repo.pulls()).toMatchObject([{ state: 'merged' }]);
    expect(await repo.git('rev-list', '--count', '--first-parent', 'main')).toBe('2');
    expect((await repo.comments(1)).length).toBeLessThanOrEqual(1);
    expect((await user.show(repo.url)).events.filter(({ to }) => to === 'merged')).toHaveLength(1);
  }
}, 1_200_000);
