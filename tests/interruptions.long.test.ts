import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import fc from 'fast-check';
import { expect, vi } from 'vitest';
import { sized } from './support/size.ts';
import { CLI, like, test, tested, UPGRADE } from './support/story.ts';

const SEED = Number(process.env.DROVER_TEST_SEED ?? 20);
const REPOSITORIES = sized(3, 6);

test(`killed at random moments (seed ${SEED}), every repository still merges exactly once`, async ({ user }) => {
  const names = Array.from({ length: REPOSITORIES }, (_, index) => `app-${index}`);
  const repos = await Promise.all(names.map((name) => user.repo(name, tested({ Dockerfile: 'FROM node:20\n' }))));
  // Counted from a line of progress rather than from the start, so that kills land in every stage on any machine.
  const moment = fc.record({ lines: fc.integer({ min: 1, max: 2 }), thenMs: fc.integer({ min: 0, max: 150 }) });
  let kills = 0;
  for (const { lines, thenMs } of fc.sample(fc.noBias(moment), { seed: SEED, numRuns: 40 })) {
    const run = user.upgrade('--concurrency', '3', ...names);
    let seen = 0;
    for await (const _ of run.iterable({ from: 'stderr' })) {
      if (++seen === lines) sleep(thenMs).then(() => run.kill('SIGKILL'));
    }
    if ((await run).signal !== 'SIGKILL') break;
    kills++;
  }

  expect(kills).toBeGreaterThanOrEqual(sized(3, 5));
  expect(await user.upgrade(...names)).toMatchObject({
    exitCode: 0,
    stdout: like(new RegExp(`rows: ${REPOSITORIES} merged`)),
  });
  for (const repo of repos) {
    expect(await repo.subjects()).toEqual(['Upgrade Node to 24', 'Start']);
    expect(await repo.git('status', '--porcelain')).toBe('');
    expect((await repo.row()).events.filter(({ to }) => to === 'merged')).toHaveLength(1);
  }
  expect(await readdir(join(user.env.DROVER_CACHE, 'work'))).toEqual([]);
}, 200_000);

test.for(['SIGINT', 'SIGKILL'] as const)('%s ends the gate that runs, and loses no row', async (signal, { user }) => {
  const marker = `${process.pid}${signal.length}.5`;
  const isRunning = async () => !(await execa({ reject: false })`pgrep --exact --full ${`sleep ${marker}`}`).failed;
  await user.repo('app', tested({}, { test: `sleep ${marker}` }));
  const run = user.upgrade('app');
  await vi.waitUntil(isRunning, { timeout: 60_000 });
  run.kill(signal);

  if (signal === 'SIGINT') expect(await run).toMatchObject({ exitCode: 130, stdout: like(/The same command goes on/) });
  await vi.waitUntil(async () => !(await isRunning()), { timeout: 30_000 });
  expect(await user.rows()).toMatchObject([{ status: 'queued', reason: null }]);
});

test('a full disk costs one row, which merges once there is room', async ({ user }) => {
  await user.repo('large', tested({ 'data.txt': 'x'.repeat(20e6) }));
  await user.repo('small');
  // A real file system of 8 MB, mounted for this one command.
  const smallDisk = ['--dev-bind', '/', '/', '--size', '8000000', '--tmpfs', user.env.DROVER_CACHE];
  const command = [process.execPath, CLI, ...UPGRADE, '--auto-merge', '--sandbox', 'none', '--concurrency', '1'];
  await execa({
    cwd: user.dir,
    env: user.env,
    extendEnv: false,
    reject: false,
  })`bwrap ${smallDisk} ${command} large small`;
  expect(await user.rows()).toMatchObject([{ status: 'stuck', reason: { code: 'disk-full' } }, { status: 'merged' }]);

  await user.drover('retry', 'large');
  expect((await user.upgrade()).stdout).toContain('2 rows: 2 merged');
});
