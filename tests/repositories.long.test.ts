import { existsSync } from 'node:fs';
import { chmod, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { writeFiles } from './support/registry.ts';
import { BRANCH, like, test, tested, testFile, UPGRADE } from './support/story.ts';

describe.concurrent('targets', () => {
  test('tools find the repository in a plain folder, with its own origin and no credentials', async ({ user }) => {
    user.env.DROVER_CACHE = join(user.dir, '.cache/drover');
    const repo = await user.repo('app', tested({}, { test: 'git remote get-url origin; pwd' }));
    await repo.git('remote', 'add', 'origin', 'https://pat:secret@git.invalid/acme/app.git');
    await user.upgrade('--dry-run', 'app');
    const { stdout } = await user.drover('show', '1', '--log', 'test');
    const [, origin, folder] = /^(https:.*)\n(.*)\/row-/m.exec(stdout);
    expect([origin, folder]).toEqual(['https://git.invalid/acme/app.git', expect.not.stringContaining('/.')]);
    expect(existsSync(folder)).toBe(false);
  });

  test('a bad one costs only its own row', async ({ user }) => {
    await user.write({ 'folder/file': '' });
    await user.repo('empty', {});
    await user.repo('broken', tested({ 'package.json': '{ "name": ' }));
    await user.repo('no-such-node', tested({ '.nvmrc': '7\n' }));
    const odd = await user.repo("it's $(touch owned) & more", tested(), 'develop');
    const names = ['missing', 'folder', 'folder/file', 'empty', 'broken', 'no-such-node', odd.path];
    const { exitCode, stdout } = await user.upgrade(...names);

    expect(exitCode).toBe(1);
    expect((await user.rows()).map(({ status, reason }) => [status, reason?.code])).toEqual([
      ['stuck', 'target-missing'],
      ['stuck', 'not-a-repository'],
      ['stuck', 'not-a-repository'],
      ['skipped', 'empty-repository'],
      ['stuck', 'broken-manifest'],
      ['stuck', 'toolchain-missing'],
      ['merged', undefined],
    ]);
    expect(stdout).toContain('Install it, then: drover retry 6');
    expect(await odd.subjects()).toHaveLength(2);
    expect(existsSync(join(user.dir, 'owned'))).toBe(false);
  });

  test('a list may have a BOM, CRLF, comments and one repository twice', async ({ user }) => {
    const repo = await user.repo('my app', { '.nvmrc': '24\n' });
    await user.write({ list: `\ufeffmy app\r\n# a comment\r\n\r\n ${repo.path}/ # again\r\n` });
    expect((await user.upgrade('@list')).stderr).toContain('listed twice');
    expect(await user.rows()).toMatchObject([{ target: repo.path, status: 'skipped', reason: { code: 'no-change' } }]);

    await user.write({ list: Buffer.from('\ufeffmy app', 'utf16le') });
    expect(await user.upgrade('@list')).toMatchObject({ exitCode: 2, stderr: like(/not UTF-8/) });
  });

  test('a bare repository is merged into by its URL, and its hooks do not run', async ({ user }) => {
    const repo = await user.repo('app');
    await repo.git('clone', '--bare', '.', '../server.git');
    await user.write({ 'server.git/hooks/update': `#!/bin/sh\ntouch '${user.dir}/hooked'\n` });
    await chmod(join(user.dir, 'server.git/hooks/update'), 0o755);
    await user.upgrade(`file://${user.dir}/server.git`);
    expect(await repo.git('-C', '../server.git', 'show', 'main:.nvmrc')).toBe('24');
    expect(existsSync(join(user.dir, 'hooked'))).toBe(false);
  });

  test('a submodule is there for the gates, and a file in LFS is named as the cause', async ({ user }) => {
    const shared = await user.repo('shared', { 'two.js': 'module.exports = 2;\n' });
    const app = await user.repo('app', tested({ 'test.js': testFile({ adds: "app.add(1, require('./lib/two'))" }) }));
    await app.git('submodule', 'add', shared.path, 'lib');
    await app.commit({});
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 9\n`;
    const files = { '.gitattributes': 'tool.js filter=lfs\n', 'tool.js': pointer };
    await user.repo('lfs', tested(files, { build: 'node tool.js' }));
    await user.upgrade('app', 'lfs');
    expect(await user.rows()).toMatchObject([{ status: 'merged' }, { reason: { code: 'lfs-missing' } }]);
  });

  test('an image pinned by digest waits for a person', async ({ user }) => {
    const repo = await user.repo('app', tested({ Dockerfile: `FROM node:20@sha256:${'a'.repeat(64)}\n` }));
    await user.upgrade('--max-risk', '5', 'app');
    expect(await repo.row()).toMatchObject({ reason: { code: 'needs-person', message: like(/^Dockerfile:1/) } });
  });
});

describe.concurrent("people's work", () => {
  test('an uncommitted edit is never touched, and no approval changes that', async ({ user }) => {
    const repo = await user.repo('app');
    await writeFiles(repo.path, { 'index.js': 'half written' });
    await user.upgrade('app');
    await user.drover('approve', '1');
    await user.upgrade();
    expect(await repo.row()).toMatchObject({ status: 'review', reason: { code: 'dirty-working-tree' } });
    expect([await repo.read('index.js'), await repo.head()]).toEqual(['half written', repo.firstCommit]);

    await repo.git('stash');
    await user.upgrade();
    expect(await repo.read('.nvmrc')).toBe('24\n');
  });

  test('the branch that its owner is on stays as it is', async ({ user }) => {
    const repo = await user.repo('app');
    await repo.git('switch', '--create', 'feature');
    const feature = await repo.commit({ 'new.js': '' });
    await user.upgrade('app');
    expect(await repo.subjects()).toEqual(['Upgrade Node to 24', 'Start']);
    expect([await repo.git('rev-parse', 'HEAD'), await repo.read('.nvmrc')]).toEqual([feature, '20\n']);
  });

  test("a commit on Drover's branch is verified and kept, even with the cache deleted", async ({ user }) => {
    const repo = await user.repo('app');
    await user.drover(...UPGRADE, 'app');
    await repo.git('switch', BRANCH);
    await repo.commit({ 'NOTES.md': 'Mine\n' });
    await repo.git('switch', 'main');
    await rm(user.env.DROVER_CACHE, { recursive: true });
    await user.upgrade();
    expect([await repo.read('NOTES.md'), await repo.read('.nvmrc')]).toEqual(['Mine\n', '24\n']);
    expect(await repo.subjects()).toHaveLength(2);
  });

  test('a base that moved is verified again', async ({ user }) => {
    const repo = await user.repo('app');
    await user.drover(...UPGRADE, 'app');
    const moved = await repo.commit({ 'test.js': testFile({ adds: 'app.add(1, 2); assert.ok(!isNew)' }) });
    await user.upgrade();
    expect(await repo.row()).toMatchObject({ status: 'stuck', reason: { code: 'regression' } });
    expect(await repo.head()).toBe(moved);
  });

  test('a branch that they merged or deleted settles its row', async ({ user }) => {
    const [merged, deleted] = [await user.repo('merged'), await user.repo('deleted')];
    await user.drover(...UPGRADE, 'merged', 'deleted');
    await merged.git('merge', '--no-ff', '--message', 'By hand', BRANCH);
    await deleted.git('branch', '-D', BRANCH);
    await user.upgrade();
    expect(await user.rows()).toMatchObject([{ status: 'merged' }, { status: 'closed' }]);
    expect([(await merged.subjects())[0], await deleted.head()]).toEqual(['By hand', deleted.firstCommit]);
  });
});
