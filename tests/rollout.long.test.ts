import { rm } from 'node:fs/promises';
import { describe, expect, vi } from 'vitest';
import { migration, RENAME_BOTH, service } from './support/fleet.ts';
import { BRANCH } from './support/forge-story.ts';
import { startSlack } from './support/slack.ts';
import { like, test, UPGRADE } from './support/story.ts';

const plan = (user, habits = {}, steps = RENAME_BOTH) =>
  user.write({ 'm.ts': migration(JSON.stringify(habits).slice(1, -1), steps) });
const run = (user, ...args: string[]) => user.drover('run', 'm.ts', '--auto-merge', ...args);
const statusesOf = async (user) => (await user.rows()).map(({ status }) => status);

describe.concurrent('a rollout with no forge', () => {
  test('holds branches that are already open to their waves, and a reverted canary opens none', async ({ user }) => {
    for (const name of ['a', 'b']) await user.repo(name, service());
    await plan(user);
    await run(user, 'a', 'b', '--shadow');
    await plan(user, { rollout: { waves: [1] }, watch: { minutes: 30, probes: [{ command: 'true' }] } });
    await run(user);
    expect(await statusesOf(user)).toEqual(['merged', 'green']);
    await user.drover('revert', '--wave', '1');
    expect(await user.drover('revert', '1')).toMatchObject({ exitCode: 0 });
    expect((await run(user)).stdout).toContain('until a row of wave 1 has landed well');
    expect(await statusesOf(user)).toEqual(['reverted', 'green', 'merged']);
  });

  test('gives a merge that was held neither a place in the hour nor a way past a pause', async ({ user }) => {
    const held = await user.repo('a', service());
    await user.repo('b', service());
    await user.write({ 'a/.git/info/exclude': 'LICENSE\n', 'a/LICENSE': 'Mine\n' });
    await plan(
      user,
      { rollout: { maxMergesPerHour: 1 } },
      `${RENAME_BOTH}, step('add', (repo) => repo.write('LICENSE', 'MIT'))`,
    );
    await run(user, 'a', 'b', '--concurrency', '1');
    expect(await statusesOf(user)).toEqual(['review', 'merged']);
    await user.drover('pause');
    await rm(`${held.path}/LICENSE`);
    await run(user);
    expect(await held.head()).toBe(held.firstCommit);
  });

  test('counts a branch that a person squashed as agreement with shadow mode', async ({ user }) => {
    const repo = await user.repo('a', service());
    await plan(user);
    await run(user, 'a', '--shadow');
    await repo.git('merge', '--squash', BRANCH);
    await repo.git('commit', '-m', 'Rename sum');
    await user.drover('sync');
    await run(user, '--shadow');
    expect(JSON.parse((await user.drover('shadow', '--json')).stdout)).toMatchObject({ agreed: 1, decided: 1 });
  });

  test('goes on after a false alarm', async ({ user }) => {
    for (const name of ['a', 'b']) await user.repo(name, service());
    const watch = { minutes: 0.02, everySeconds: 0.2, probes: [{ command: 'test {name} = b' }] };
    await plan(user, { watch, rollout: { waves: [1] } });
    await run(user, 'a', 'b');
    await user.drover('reject', '3');
    await user.drover('set', '1', 'health=healthy');
    await user.drover('resume');
    expect((await run(user)).stdout).toContain('Its revert, row 3, was closed.');
    expect(await statusesOf(user)).toEqual(['merged', 'merged', 'closed']);
  });

  test("refuses a probe that cannot be read, and a recipe that would drop a file's rules", async ({ user }) => {
    await user.repo('a', { 'README.md': 'Hello\n' });
    await plan(user, { watch: { minutes: 1, probes: [{ prometheus: 'sum(up)' }] } });
    expect(await run(user, 'a')).toMatchObject({ exitCode: 2, stderr: like(/PROMETHEUS_URL is not set/) });
    await plan(user, { name: 'node-upgrade-24', rollout: { days: ['mon'] } }, '');
    await run(user, 'a');
    expect(await user.drover(...UPGRADE)).toMatchObject({ exitCode: 2, stderr: like(/m\.ts, whose rules/) });
  });

  test("tells its news when it is stopped, in the common channel if the owner's is missing", async ({ user }) => {
    const slack = await startSlack({ channels: ['#platform'] });
    Object.assign(user.env, slack.env);
    const repo = await user.repo('a', service({ CODEOWNERS: '* @sam\n' }));
    await plan(user, { notify: { slack: '#platform', owners: { sam: '#sam' } } });
    const running = run(user, 'a', '--watch');
    await vi.waitUntil(async () => (await repo.head()) !== repo.firstCommit, { timeout: 90_000, interval: 300 });
    await vi.waitUntil(async () => (await statusesOf(user))[0] === 'merged', { timeout: 30_000 });
    running.kill('SIGINT');
    await running;
    expect(slack.textsIn('#platform')).toEqual([like(/Merged/)]);
    slack.close();
  });
});
