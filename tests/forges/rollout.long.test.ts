import { describe, expect } from 'vitest';
import { BRANCH, deployed, storiesOn } from '../support/forge-story.ts';
import { startGitHub } from '../support/forges/github.ts';
import { EXTRA } from '../support/size.ts';
import { startSlack } from '../support/slack.ts';
import { like } from '../support/story.ts';

const test = storiesOn(startGitHub);
const day = (fromToday: number) => new Date(Date.now() + fromToday * 86_400_000).toISOString().slice(0, 10);
const statusesOf = async (user) => (await user.rows()).map(({ status }) => status);
/** Its tests never run the changed code, which raises its risk. */
const UNTESTED = deployed('version', { 'package.json': { name: 'service' }, 'test.js': '' });

describe.concurrent('a rollout', () => {
  test('merges nothing in a freeze or a pause, and no more in an hour than it may', async ({ user, scene }) => {
    for (const name of ['a', 'b']) await scene.repo(name);
    await scene.plan({ rollout: { timeZone: 'Asia/Tokyo', freeze: [`${day(-2)}..${day(2)}`] } });
    expect((await scene.settle()).stdout).toMatch(/Merging is frozen. It may merge from .* 00:00 \(Asia\/Tokyo\)/);

    await scene.plan({ rollout: { maxMergesPerHour: 1 } });
    await user.drover('pause', '--reason', 'an incident');
    expect((await scene.settle()).stdout).toContain('Paused by pat: an incident');
    expect(await statusesOf(user)).not.toContain('merged');
    await user.drover('resume');
    await scene.settle();
    expect((await scene.run()).stdout).toContain('The most merges that an hour allows, 1, are used.');
    expect((await statusesOf(user)).sort()).toEqual(['green', 'merged']);
  });

  test('goes from low risk to high, with few open at a time, and a wave can be taken back', async ({ user, scene }) => {
    const repos = [await scene.repo('a-risky', UNTESTED), await scene.repo('b'), await scene.repo('c')];
    const opened = async () => (await Promise.all(repos.map((repo) => repo.pulls()))).map(({ length }) => length);
    await scene.plan({ rollout: { waves: [2], maxOpen: 1 } });
    await scene.run();
    expect((await user.rows()).map(({ wave }) => wave)).toEqual([2, 1, 1]);
    expect([
      [0, 1, 0],
      [0, 0, 1],
    ]).toContainEqual(await opened());
    await scene.settle();
    expect(await statusesOf(user)).toEqual(['review', 'merged', 'merged']);

    await user.drover('revert', '--wave', '1');
    await scene.settle();
    expect(await statusesOf(user)).toEqual(['review', 'reverted', 'reverted', 'merged', 'merged']);
    for (const repo of repos) expect(await repo.git('show', 'main:index.js')).toContain('lib.sum(');
  });

  test('stops at its breaker, until a person resumes it', async ({ user, scene }) => {
    const [, , last] = [
      await scene.repo('a', deployed('sum')),
      await scene.repo('b', deployed('sum')),
      await scene.repo('c'),
    ];
    await scene.plan({ rollout: { maxOpen: 2, breaker: { maxFailures: 1 } } });
    await scene.settle('--concurrency', '1');
    await user.drover('skip', '1');
    expect((await scene.settle()).stdout).toContain('Stuck rows: 2, and the breaker allows 1.');
    expect(await last.pulls()).toEqual([]);
    await user.drover('resume');
    await scene.settle();
    expect(await statusesOf(user)).toEqual(['skipped', 'stuck', 'merged']);
  });

  test('in shadow mode merges nothing, and counts how often people agreed', async ({ user, scene }) => {
    const repos = await Promise.all(['a', 'b', 'c', 'd'].map((name) => scene.repo(name)));
    await scene.settle('--shadow');
    for (const repo of repos) expect(await repo.comments(1)).toEqual([like(/I would merge this/)]);
    await repos[0].merge(1, 'squash');
    await repos[1].setState(1, 'closed');
    await repos[2].commit({ 'NOTES.md': 'By Pat\n' }, { branch: BRANCH });
    await repos[2].merge(1);
    await scene.settle('--shadow');
    expect(await repos[3].pulls()).toMatchObject([{ state: 'open' }]);
    const report = JSON.parse((await user.drover('shadow', '--json')).stdout);
    expect(report.rows.map(({ people }) => people)).toEqual(['merged', 'rejected', 'amended', 'undecided']);
    expect((await user.drover('shadow')).stdout).toContain('People agreed with 1 of the 3 merges');
  });

  test('tells each owner their news in one digest, and never twice', EXTRA, async ({ user, scene }) => {
    const slack = await startSlack();
    Object.assign(user.env, slack.env, { DROVER_WEBHOOK_URL: slack.webhookUrl });
    const backstage = {
      'catalog-info.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Component\nspec:\n  owner: group:payments\n',
    };
    const [billing] = [await scene.repo('billing', deployed('version', backstage)), await scene.repo('ledger')];
    await scene.repo('orphan', deployed('sum'));
    await scene.repo('search', { ...UNTESTED, CODEOWNERS: '* @acme/search\n' });
    const owners = { payments: '#payments', 'acme/search': '#search' };
    await scene.plan({ owners: { '*/ledger': 'payments' }, notify: { slack: '#platform', owners } });
    await scene.settle();
    expect(slack.textsIn('#payments')).toEqual([like(/^(?=.*billing)(?=.*ledger)(?=.*merged)/is)]);
    expect(slack.textsIn('#platform')).toEqual([like(/orphan.*CI fails in "smoke"/s)]);
    expect(slack.textsIn('#search')).toEqual([like(/review/i)]);

    const told = slack.posted.length;
    await billing.release('v2.0.0');
    await scene.settle();
    await scene.run();
    expect(
      slack.posted
        .slice(told)
        .map(({ via, text }) => [via, text])
        .sort(),
    ).toEqual([
      ['api', like(/v2\.0\.0/)],
      ['webhook', like(/v2\.0\.0/)],
    ]);
    slack.close();
  });
});
