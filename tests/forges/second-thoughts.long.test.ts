import { rm } from 'node:fs/promises';
import { afterAll, describe, expect } from 'vitest';
import { editing, isJudge, verdict } from '../support/fleet.ts';
import { BRANCH, deployed, MENDS_DEPLOY, storiesOn } from '../support/forge-story.ts';
import { type Call, type Fate, faultyProxy } from '../support/forges/faulty-proxy.ts';
import { startGitHub } from '../support/forges/github.ts';
import { like } from '../support/story.ts';

const AGENT = ['--agent', 'anthropic/claude-haiku-4-5'];
const PATIENT = { ci: { patienceMinutes: 10 } };
/** With no gates, for the stories that end before a merge. */
const PLAIN = { 'lib.js': 'sum\n', 'index.js': 'sum\n' };
const codesOf = async (user) => (await user.rows()).map(({ status, reason }) => reason?.code ?? status);

const proxy = await faultyProxy();
const faults: ((call: Call) => Fate | false | undefined)[] = [];
proxy.fateOf = (call) => faults.map((fault) => fault(call)).find(Boolean) || {};
const test = storiesOn(async () => {
  const forge = await startGitHub({ rootUrl: proxy.url });
  proxy.target = forge.url;
  return forge;
});
afterAll(proxy.close);

describe.concurrent('second thoughts', () => {
  test('a moved base washes away neither a failed job nor a flaky one', async ({ user, scene }) => {
    const repos = [await scene.repo('a-failed', PLAIN), await scene.repo('b-flaky', PLAIN)];
    await scene.plan(PATIENT);
    await scene.run();
    await repos[1].status(await repos[1].head(BRANCH), 'lint', 'passed');
    await repos[1].status(await repos[1].head(BRANCH), 'lint', 'failed');
    await repos[0].status(await repos[0].head(BRANCH), 'e2e', 'failed', 'TypeError: sum is not a function');
    await scene.run();
    expect(await codesOf(user)).toEqual(['ci-failed', 'ci-flaky']);
    for (const repo of repos) await repo.commit({ 'README.md': 'Hello\n' });
    await scene.run();
    for (const repo of repos) await repo.status(await repo.head(BRANCH), 'lint', 'passed');
    expect((await scene.run()).stdout).toContain('Waiting for "e2e" to appear.');
    expect(await codesOf(user)).toEqual(['open', 'ci-flaky']);
  });

  test('a merge that reached the base, and that the forge then forgot, is not made again', async ({ user, scene }) => {
    const repo = await scene.repo('app', deployed('version', { 'NEWS.md': 'Old\n' }));
    const steps = "step('add', async (repo) => repo.write('NEWS.md', (await repo.read('NEWS.md')) + 'New\\n'))";
    await scene.plan({}, { steps });
    let [isAsked, landing, landed] = [false, undefined as Promise<unknown> | undefined, ''];
    // It lands when Drover has already begun its next attempt.
    faults.push(({ path }) => {
      if (!path.includes(`${repo.path}/`) || landed) return undefined;
      const merges = path.includes('/pulls/1/merge');
      isAsked ||= merges;
      if (isAsked && path.includes('/check-runs'))
        landing ??= repo.commit({ 'NEWS.md': 'Old\nNew\n' }).then((commit) => (landed = commit));
      return (merges || landing) && { fails: 'before', status: 502 };
    });
    await scene.settle();
    const { status, cells } = await user.show('1');
    expect([status, cells.pr.landed?.commit]).toEqual(['merged', landed]);
    expect(await repo.git('show', `${BRANCH}:NEWS.md`)).toBe('Old\nNew');
  });

  test('a reviewer who objects while the judge reads is heard', async ({ user, scene }) => {
    const repo = await scene.repo('app');
    await user.models(() => repo.review(1, 'request-changes').then(() => verdict('pass')));
    await scene.plan({ merge: { review: 'judge' } });
    await scene.settle(...AGENT);
    expect(await codesOf(user)).toEqual(['changes-requested']);
  });

  test("a repair that a person takes off stays off, and a model's words close no issue", async ({ user, scene }) => {
    const said = 'HUMAN-TODO: ask @sam whether this fixes #1';
    await user.models((request) => (isJudge(request) ? verdict('pass') : editing(request, MENDS_DEPLOY, said)));
    const repo = await scene.repo('app', deployed('sum'));
    await scene.run(...AGENT);
    const red = await repo.head(BRANCH);
    await scene.ciEverywhere();
    await scene.run(...AGENT);
    expect(await repo.git('log', '-1', '--format=%B', BRANCH)).toContain('ask @\u200bsam whether this fixes #\u200b1');
    await repo.git('update-ref', `refs/heads/${BRANCH}`, red);
    await scene.run(...AGENT);
    expect(await user.rows()).toMatchObject([{ reason: { code: 'ci-failed', message: like(/took the last off/) } }]);
    expect(await repo.head(BRANCH)).toBe(red);
  });

  test('a no closes a pull request that was reopened before it, or whose number a kill lost', async ({
    user,
    scene,
  }) => {
    const [reopened, lost] = [await scene.repo('a-reopened', PLAIN), await scene.repo('b-lost', PLAIN)];
    const running = scene.run('--concurrency', '1');
    faults.push(
      ({ writes, path }) => writes && path.endsWith(`${lost.path}/pulls`) && { after: () => running.kill('SIGKILL') },
    );
    expect(await running).toMatchObject({ signal: 'SIGKILL' });
    await user.drover('skip', '2');
    await reopened.setState(1, 'closed');
    await scene.run();
    await reopened.setState(1, 'open');
    await user.drover('reject', '1');
    await scene.run();
    expect([await reopened.pulls(), await lost.pulls()]).toMatchObject([[{ state: 'closed' }], [{ state: 'closed' }]]);
  });

  test('a pull request that was closed before the board began is followed when it is reopened', async ({
    user,
    scene,
  }) => {
    const repo = await scene.repo('app', PLAIN);
    await scene.run();
    await repo.setState(1, 'closed');
    await rm(`${user.dir}/.drover`, { recursive: true });
    await scene.run();
    expect(await codesOf(user)).toEqual(['pull-request-closed']);
    await repo.setState(1, 'open');
    await scene.run();
    expect(await user.rows()).toMatchObject([{ status: like(/open|review/) }]);
  });

  test('a pull request that was queued unbeknown to the board, and taken out, stays out', async ({ user, scene }) => {
    const repo = await scene.repo('app');
    await repo.protect('main', { queue: true, ruleset: true });
    faults.push(({ path }) => path.endsWith(`${repo.path}/pulls/1/merge-async`) && { fails: 'after', status: 502 });
    await scene.settle();
    await scene.run();
    expect(repo.queue()).toEqual([1]);
    await repo.leaveQueue(1, 'dropped');
    await scene.run();
    expect(await codesOf(user)).toEqual(['merge-queue']);
  });

  test('an archived repository, and a push that is too large, end their rows', async ({ user, scene }) => {
    const [archived, large] = [await scene.repo('a-archived', PLAIN), await scene.repo('b-large', PLAIN)];
    faults.push(({ writes, path }) => writes && path.includes(large.path) && { fails: 'before', status: 413 });
    await scene.run();
    await archived.archive();
    await scene.run();
    expect(await user.rows()).toMatchObject([{ reason: { code: 'archived' } }, { status: 'stuck' }]);
  });

  test('a draft is marked ready where CI skips drafts', async ({ scene }) => {
    const repo = await scene.repo('app', PLAIN);
    await repo.job(await repo.head(), 'test', 'passed');
    await scene.plan({ pullRequest: { draft: 'until-green' } });
    await scene.run();
    await repo.job(await repo.head(BRANCH), 'test', 'skipped');
    await scene.run();
    expect(await repo.pulls()).toMatchObject([{ state: 'open', draft: false }]);
  });
});
