import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { BRANCH, CLI, like, test, tested, UPGRADE } from './support/story.ts';

const untested = () => tested({}, { test: '' });

describe.concurrent('run', () => {
  test('merges the verified commit, once, and sums up by cause', async ({ user }) => {
    const repo = await user.repo('app', tested({ Dockerfile: 'FROM node:20-alpine\r\nCOPY . .' }));
    await user.repo('bare', untested());
    const { exitCode, stdout, stderr } = await user.upgrade('app', 'bare');

    expect(exitCode).toBe(0);
    expect(stderr.split('\n').filter((line) => line.startsWith('#1'))).toEqual(
      ['baselined', 'verified', 'open', 'green', 'merged'].map((status) => `#1  app  ${status}`),
    );
    expect(stdout).toMatch(/review {2}no-eyesight \(1\)\n {2}bare #2\n.*no test script.*\n {2}Next: .*approve 2/);
    expect(stdout).toContain('2 rows: 1 merged, 1 review\n1 of 2 (50%) needed no person.');
    expect((await user.rows())[0]).toEqual({
      ...{ id: 1, migration: 'node-upgrade-24', target: repo.path, status: 'merged' },
      ...{ reason: null, risk: 1, branch: BRANCH, costUsd: 0 },
    });
    const { evidence, checks, baseline } = (await repo.row()).cells;
    expect([evidence.head, checks.head]).toEqual(Array(2).fill(await repo.head()));
    expect([baseline.toolchain.node, evidence.toolchain.node].map((node) => Number.parseInt(node, 10))).toEqual([
      20, 24,
    ]);
    expect(await repo.read('Dockerfile')).toBe('FROM node:24-alpine\r\nCOPY . .');
    expect(await repo.git('status', '--porcelain')).toBe('');

    await user.upgrade('app');
    expect(await repo.subjects()).toEqual(['Upgrade Node to 24', 'Start']);
  });

  test('publishes nothing in a dry run, and merges nothing without --auto-merge', async ({ user }) => {
    const repo = await user.repo('app');
    await user.upgrade('--dry-run', 'app');
    expect(await repo.row()).toMatchObject({ status: 'verified', risk: 1, branch: null });
    expect(await repo.git('branch', '--format=%(refname:short)')).toBe('main');

    await user.drover(...UPGRADE, 'app');
    expect(await repo.row()).toMatchObject({ status: 'review', reason: { code: 'auto-merge-off' }, branch: BRANCH });
    expect(await repo.head()).toBe(repo.firstCommit);

    await user.upgrade();
    expect(await repo.head()).toBe(await repo.git('rev-parse', BRANCH));
  });

  test('draws live progress on a terminal', async ({ user }) => {
    await user.repo('app', untested());
    const line = [process.execPath, CLI, ...UPGRADE, 'app'].map((word) => `'${word}'`).join(' ');
    const env = { ...user.env, TERM: 'xterm' };
    const { stdout } = await execa({
      cwd: user.dir,
      env,
      extendEnv: false,
    })`script -qec ${`stty rows 30 cols 100; ${line}`} /dev/null`;
    expect(stdout).toContain('\u001b[2K');
    expect(stdout).toMatch(/#1 {2}app {2}(baseline|migrate|checks) {2}\d+s/);
  });

  test.for([
    [['run', 'node-upgrade', 'app'], /needs the Node to move to/],
    [['run', 'node-upgrade', '--to', 'latest', 'app'], /Give a Node version/],
    [['run', 'node-upgrade', '--to', '98', 'app'], /toolchain-missing/],
    [['run', 'nothing', 'app'], /neither a recipe nor a file/],
    [[...UPGRADE], /no targets yet/],
    [[...UPGRADE, ''], /A target is empty/],
    [[...UPGRADE, '@absent'], /cannot be read/],
    [[...UPGRADE, '--max-risk', '6', 'app'], /from 1 to 5/],
    [[...UPGRADE, 'https://pat:token@git.invalid/app'], /holds credentials/],
    [['show', '7'], /no row 7/],
    [['status', 'absent'], /no migration absent/],
  ] as const)('%j is wrong usage', async ([args, message], { user }) => {
    expect(await user.drover(...args)).toMatchObject({ exitCode: 2, stdout: '', stderr: like(message) });
  });
});

describe.concurrent('people', () => {
  test('approve one commit, and a new base asks again', async ({ user }) => {
    const repo = await user.repo('app', untested());
    await user.upgrade('app');
    await user.drover('approve', '1');
    await repo.commit({ 'README.md': 'News\n' });
    await user.upgrade();
    expect(await repo.row()).toMatchObject({ status: 'review' });

    await user.drover('approve', '1');
    expect((await user.upgrade()).stdout).toContain('0 of 1 (0%) needed no person');
    expect(await repo.subjects()).toEqual(['Upgrade Node to 24', 'A change by the owner', 'Start']);
  });

  test('reject, skip and retry rows, and set cells that are theirs to set', async ({ user }) => {
    await Promise.all(['a', 'b'].map((name) => user.repo(name, untested())));
    await user.upgrade('a', 'b');
    await user.drover('reject', 'a');
    await user.drover('skip', '2');
    await user.drover('set', '1', 'owner=payments');
    await user.upgrade();
    expect(await user.rows()).toMatchObject([{ status: 'closed' }, { status: 'skipped' }]);

    for (const edit of ['evidence={}', 'status=merged', 'risk=0']) {
      expect(await user.drover('set', '1', edit)).toMatchObject({ exitCode: 2, stderr: like(/refused/) });
    }
    await user.drover('retry', '1', '2');
    const row = await user.show('1');
    expect(row).toMatchObject({ status: 'queued', cells: { owner: 'payments' } });
    expect(row.events.at(-1)).toMatchObject({ actor: 'person:pat', action: 'retry' });
  });
});

describe.concurrent('other commands', () => {
  test('status keeps text as text, and leaves no board behind where there was none', async ({ user }) => {
    expect(await user.rows()).toEqual([]);
    expect(existsSync(join(user.dir, '.drover'))).toBe(false);
    await user.repo('app');
    const reason = JSON.stringify('=1+1,"x"\u001b[2J');
    await user.write({ 'm.ts': `export default { name: 'm', steps: [], applies: () => ${reason} };` });
    await user.drover('run', 'm.ts', 'app');
    expect((await user.drover('status', '--csv')).stdout).toContain(`,skipped,no-change,"'=1+1,""x""`);
    expect((await user.drover('show', '1')).stdout).toMatch(/^ {2}=1\+1,"x"$/m);
  });

  test('init writes a migration that runs, and never overwrites one', async ({ user }) => {
    const repo = await user.repo('app');
    await user.drover('init', 'node-upgrade');
    await user.drover('run', 'node-upgrade-24.ts', '--dry-run', 'app');
    expect(await repo.row()).toMatchObject({ status: 'verified' });
    expect(await user.drover('init', 'node-upgrade')).toMatchObject({ exitCode: 2, stderr: like(/already exists/) });
  });

  test('doctor says what is there and what is missing', async ({ user }) => {
    expect(await user.drover('doctor')).toMatchObject({ exitCode: 0, stdout: like(/ok +sandbox +bubblewrap/) });
    user.env.PATH = user.dir;
    expect(await user.drover('doctor')).toMatchObject({
      exitCode: 2,
      stdout: like(/problem +git +git is not installed/),
    });
  });
});
