import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { editing, isJudge, verdict } from '../support/fleet.ts';
import { BRANCH, deployed, MENDS_DEPLOY, storiesOn } from '../support/forge-story.ts';
import { startGitea } from '../support/forges/gitea.ts';
import { startGitHub } from '../support/forges/github.ts';
import { startGitLab } from '../support/forges/gitlab.ts';
import { EXTRA } from '../support/size.ts';
import { like } from '../support/story.ts';

const AGENT = ['--agent', 'anthropic/claude-haiku-4-5'];

describe.for([
  ['a real Gitea', startGitea],
  ['GitHub', startGitHub],
  ['GitLab', startGitLab],
])('on %s', ([, start]) => {
  const test = storiesOn(start);
  const options = start === startGitea ? {} : EXTRA;

  test.concurrent('a pull request opens, goes red, is repaired, merges once, and is reverted', async ({
    user,
    scene,
  }) => {
    const models = await user.models((request) =>
      isJudge(request) ? verdict('pass') : editing(request, MENDS_DEPLOY),
    );
    const repo = await scene.repo('billing', deployed('sum', { CODEOWNERS: '* @sam\n' }));
    const first = await repo.head();
    await scene.ci(repo, first);
    const outputs = [await scene.run(...AGENT, '--label', 'chore', '--reviewer', 'sam')];
    expect(await repo.pulls()).toMatchObject([
      { state: 'open', branch: BRANCH, labels: ['chore'], reviewers: ['sam'] },
    ]);

    outputs.push(await scene.settle(...AGENT));
    expect(JSON.stringify(models.requests[0].body)).toContain('is not a function');
    const row = await user.show('1');
    expect(row).toMatchObject({ status: 'merged', owners: ['@sam'], cells: { checks: { state: 'green' } } });
    expect(await repo.pulls()).toMatchObject([
      { state: 'merged', head: row.cells.checks.head, body: like(/`deploy.js:1`: A model wrote these lines/) },
    ]);
    expect(await repo.git('diff', 'main', row.cells.checks.head)).toBe('');
    expect(await repo.git('rev-list', '--count', '--first-parent', 'main')).toBe('2');

    outputs.push(await user.drover('revert', '1', '--reason', 'It pages @sam.'));
    outputs.push(await scene.settle());
    expect(await user.rows()).toMatchObject([{ status: 'reverted' }, { status: 'merged' }]);
    expect(await repo.git('diff', first, 'main')).toBe('');
    expect(await repo.pulls()).toMatchObject([{ state: 'merged' }, { state: 'merged', title: 'Revert "rename"' }]);
    expect(await repo.comments(1)).toEqual([like(/This was reverted.*It pages @\u200bsam/s)]);

    expect(outputs.map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain(scene.forge.token);
    const search = ['-rlF', '-e', scene.forge.token, user.dir];
    expect(await execa('grep', search, { reject: false })).toMatchObject({ exitCode: 1, stdout: '' });
  });

  test.concurrent("a conflict is regenerated, and a person's commit survives it", options, async ({ user, scene }) => {
    const repo = await scene.repo('billing');
    await scene.run();
    await repo.commit({ 'NOTES.md': 'By Pat\n' }, { branch: BRANCH, message: 'Add notes' });
    await repo.commit({ 'index.js': "const lib = require('./lib');\nexports.add = (x, y) => lib.sum(x, y);\n" });
    await scene.settle();

    expect(await user.rows()).toMatchObject([{ status: 'merged', risk: 2 }]);
    expect(await repo.git('show', 'main:index.js')).toContain('lib.total(x, y)');
    expect(await repo.git('show', 'main:NOTES.md')).toBe('By Pat');
    expect(await repo.pulls()).toMatchObject([{ state: 'merged' }]);
  });

  test.concurrent('the board comes to agree with whatever people do', options, async ({ user, scene }) => {
    const [closed, deleted, merged, rejected] = [
      ...[await scene.repo('closed'), await scene.repo('deleted')],
      ...[await scene.repo('merged'), await scene.repo('rejected')],
    ];
    await scene.plan({ ci: { patienceMinutes: 10 } });
    await scene.run();
    await closed.setState(1, 'closed');
    await deleted.deleteBranch(BRANCH);
    await merged.merge(1, 'squash');
    await user.drover('skip', '4');
    // A moved base must not open again what people have closed.
    await closed.commit({ 'README.md': 'Hello\n' });
    await scene.run();
    expect(await user.rows()).toMatchObject([
      { status: 'closed', reason: { code: 'pull-request-closed' } },
      ...[{ status: 'closed' }, { status: 'merged' }, { status: 'skipped' }],
    ]);
    for (const repo of [closed, deleted, rejected]) expect(await repo.pulls()).toMatchObject([{ state: 'closed' }]);

    await closed.setState(1, 'open');
    await user.drover('retry', '2');
    await scene.settle();
    expect((await user.rows()).map(({ status }) => status)).toEqual(['merged', 'merged', 'merged', 'skipped']);
    expect(await closed.pulls()).toMatchObject([{ state: 'merged' }]);
    expect(await deleted.pulls()).toMatchObject([{ state: 'closed' }, { state: 'merged' }]);
  });
});
