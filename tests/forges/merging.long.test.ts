import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { RENAME_BOTH, verdict } from '../support/fleet.ts';
import { BRANCH, deployed, storiesOn } from '../support/forge-story.ts';
import { startGitHub } from '../support/forges/github.ts';
import { EXTRA } from '../support/size.ts';
import { like } from '../support/story.ts';

const test = storiesOn(startGitHub);

describe.concurrent('a merge on a forge', () => {
  test('waits for the reviews that are required or asked for, and then goes on by itself', async ({ user, scene }) => {
    const [guarded, opposed] = [await scene.repo('a-guarded'), await scene.repo('b-opposed')];
    await guarded.protect('main', { approvals: 1 });
    await scene.run();
    await opposed.review(1, 'request-changes');
    await scene.settle();
    expect(await user.rows()).toMatchObject([
      { status: 'review', reason: { code: 'review-required' } },
      { status: 'review', reason: { code: 'changes-requested' } },
    ]);
    for (const repo of [guarded, opposed]) await repo.review(1, 'approve');
    await scene.run();
    expect(await user.rows()).toMatchObject([{ status: 'merged' }, { status: 'merged' }]);
  });

  test('is no merge while it is in the queue, and a dropped one goes to a person', async ({ user, scene }) => {
    const repos = [await scene.repo('a-lands'), await scene.repo('b-dropped')];
    for (const repo of repos) await repo.protect('main', { queue: true, ruleset: true });
    await scene.settle();
    await scene.run();
    expect(repos.map((repo) => repo.queue())).toEqual([[1], [1]]);
    expect(await user.rows()).toMatchObject([{ status: 'green' }, { status: 'green' }]);
    await repos[0].leaveQueue(1, 'merged');
    await repos[1].leaveQueue(1, 'dropped');
    await repos[1].commit({ 'README.md': 'Hello\n' });
    await scene.settle();
    expect(await user.rows()).toMatchObject([
      { status: 'merged' },
      { status: 'review', reason: { code: 'merge-queue' } },
    ]);
    expect(repos[1].queue()).toEqual([]);
    await user.drover('approve', '2');
    await scene.run();
    expect(repos[1].queue()).toEqual([1]);
  });

  test('takes a draft only once it is ready, by the chosen method', async ({ user, scene }) => {
    const repo = await scene.repo('app');
    await scene.plan({ pullRequest: { draft: true } });
    await scene.settle();
    expect(await user.rows()).toMatchObject([{ status: 'review', reason: { code: 'draft' } }]);
    await scene.plan({ pullRequest: { draft: 'until-green' }, merge: { method: 'merge' } });
    await scene.settle();
    expect(await repo.pulls()).toMatchObject([{ state: 'merged', draft: false }]);
    expect(await repo.git('rev-parse', 'main^2')).toBe((await user.show('1')).cells.checks.head);
  });

  test('can need an owner, a person, or a judge', async ({ user, scene }) => {
    const owned = { '.github/CODEOWNERS': '*.js @acme/payments\n' };
    const [liked, disliked] = [
      await scene.repo('a-liked', deployed('version', owned)),
      await scene.repo(
        'b-disliked',
        deployed('version', { ...owned, 'index.js': "exports.add = require('./lib').sum; // odd\n" }),
      ),
    ];
    await scene.repo('c-unowned');
    await scene.plan({ merge: { requireOwner: true, review: 'always' } });
    await scene.settle();
    const codes = async () => (await user.rows()).map(({ status, reason }) => reason?.code ?? status);
    expect(await codes()).toEqual(['human-review', 'human-review', 'no-owner']);
    expect((await user.drover('show', '1')).stdout).toContain('@acme/payments');

    await user.models(({ body }) =>
      JSON.stringify(body).includes('// odd') ? verdict('fail', 'Odd.') : verdict('pass'),
    );
    await scene.plan({ merge: { requireOwner: true, review: 'judge' } });
    await scene.settle('--agent', 'anthropic/claude-haiku-4-5');
    expect(await codes()).toEqual(['merged', 'judge-review', 'no-owner']);
    expect([(await liked.pulls())[0].state, (await disliked.pulls())[0].state]).toEqual(['merged', 'open']);
  });

  test('adds to a branch that may not be forced', EXTRA, async ({ user, scene }) => {
    const repo = await scene.repo('app');
    await repo.protect('drover/*', { noForcePush: true });
    await scene.run();
    const pushed = await repo.head(BRANCH);
    await repo.commit({ 'index.js': "const lib = require('./lib');\nexports.add = (x, y) => lib.sum(x, y);\n" });
    await scene.run();
    await user.drover('retry', '1');
    await scene.settle();
    expect(await user.rows()).toMatchObject([{ status: 'merged' }]);
    expect(await repo.git('rev-parse', `${(await repo.pulls())[0].head}^1`)).toBe(pushed);
    expect(await repo.git('show', 'main:index.js')).toContain('lib.total(x, y)');
  });

  test('names a missing signature, and signs when it is told to', EXTRA, async ({ user, scene }) => {
    const repo = await scene.repo('app');
    await repo.protect('drover/*', { signedCommits: true });
    await scene.run();
    expect(await user.rows()).toMatchObject([{ status: 'stuck', reason: { code: 'signature-required' } }]);

    const key = join(user.dir, 'home', 'key');
    await execa`ssh-keygen -q -t ed25519 -N ${''} -f ${key}`;
    await user.write({
      'home/.gitconfig': `[user]\nname = Bot\nemail = bot@example.com\nsigningKey = ${key}\n[gpg]\nformat = ssh\n`,
    });
    await user.drover('retry', '1');
    await scene.run('--sign');
    expect(await repo.git('cat-file', 'commit', BRANCH)).toMatch(/committer Bot.*BEGIN SSH SIGNATURE/s);
    // A signed commit bears the user's name, and is still Drover's to replace.
    await repo.commit({ 'README.md': 'Hello\n' });
    await scene.settle('--sign');
    expect(await user.show('1')).toMatchObject({ status: 'merged', cells: { change: { findings: [] } } });
  });
});

test('a token that may not push workflows is named, and no file is left out', async ({ user, scene }) => {
  const repo = await scene.repo('app');
  user.env.GITHUB_TOKEN = scene.forge.tokens.noWorkflows;
  await scene.plan(
    {},
    { steps: `${RENAME_BOTH}, step('ci', (repo) => repo.write('.github/workflows/ci.yml', 'on: push'))` },
  );
  await scene.run();
  expect(await user.show('1')).toMatchObject({ reason: { code: 'workflow-scope' }, next: like(/`workflow` scope/) });
  expect(await repo.head(BRANCH)).toBeUndefined();
});

test('a throttled row waits and does not fail, and a run without its token refuses', async ({ user, scene }) => {
  await scene.repo('app');
  await scene.run();
  await scene.ciEverywhere();
  scene.forge.throttle({ kind: 'primary', seconds: 600 });
  const { stdout } = await user.drover('run', 'm.ts', '--auto-merge');
  expect(stdout).toContain('GitHub asks for a pause until');
  expect(await user.rows()).toMatchObject([{ status: 'open', reason: null }]);
  scene.forge.throttle({ kind: 'primary', seconds: 0 });

  delete user.env.GITHUB_TOKEN;
  expect(await user.drover('run', 'm.ts', '--auto-merge')).toMatchObject({
    failed: true,
    stderr: like(/GITHUB_TOKEN/),
  });
});
