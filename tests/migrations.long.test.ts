import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { like, test, tested, type User } from './support/story.ts';

/** Runs a migration with these fields, from a folder in which no `drover` is installed. */
async function migrate(user: User, fields: string, ...args: string[]) {
  await user.write({
    'far away/change.ts': `
      import { command, defineMigration, defineStage, done, later, review, script, step, type Repo } from 'drover';
      const note = step('note', (repo: Repo) => repo.write('NOTES.md', 'Noted'));
      export default defineMigration({ name: 'change', ${fields} });`,
  });
  return user.drover('run', 'far away/change.ts', '--auto-merge', ...args);
}

const NO_GATES = 'gates: { test: false }';

describe.concurrent('steps', () => {
  test('run in order, and only what they change is committed', async ({ user }) => {
    const files = { 'old.txt': 'old', '.gitignore': '*.log\n' };
    const repo = await user.repo('app', tested(files, { postinstall: 'touch generated.js' }));
    await migrate(
      user,
      `title: 'Tidy up', steps: [
        script('delete', 'rm old.txt && touch build.log', { touches: ['old.txt'], validate: [command('test ! -e old.txt')] }),
        step('record', async (repo) => repo.write('seen.txt', String(await repo.exists('old.txt')))),
      ]`,
      'app',
    );
    expect(await repo.git('diff', '--name-status', repo.firstCommit)).toBe('D\told.txt\nA\tseen.txt');
    expect([await repo.read('seen.txt'), await repo.subjects()]).toEqual(['false', ['Tidy up', 'Start']]);
  });

  test.for([
    ['outside-touches', "script('stray', 'touch a.md b.js', { touches: ['*.md'] })", /outside its touches: b.js/],
    ['step-failed', "script('fail', 'echo Error: no luck; exit 3')", /exited with 3.\nError: no luck/],
    ['validator-failed', "{ ...note, validate: [() => 'Too short.'] }", /Too short/],
  ] as const)('stop at %s, and the next does not run', async ([code, first, message], { user }) => {
    const repo = await user.repo('app');
    const next = `step('next', async () => (await import('node:fs')).writeFileSync('next-ran', ''))`;
    await migrate(user, `${NO_GATES}, steps: [${first}, ${next}]`, 'app');
    expect(await repo.row()).toMatchObject({ status: 'stuck', reason: { code, message: like(message) }, branch: null });
    expect(existsSync(join(user.dir, 'next-ran'))).toBe(false);
  });

  test('that change nothing leave no branch, and an edited migration starts again', async ({ user }) => {
    const repo = await user.repo('app');
    await migrate(user, `${NO_GATES}, steps: [script('nothing', 'true')]`, 'app');
    expect(await repo.row()).toMatchObject({ status: 'skipped', reason: { code: 'no-change' }, branch: null });
    await migrate(user, 'steps: [note]');
    expect(await repo.read('NOTES.md')).toBe('Noted');
  });

  test("never follow a repository's link out of the checkout", async ({ user }) => {
    const repo = await user.repo('app');
    await symlink(join(user.dir, 'outside'), join(repo.path, 'NOTES.md'));
    await repo.commit({});
    await migrate(user, `${NO_GATES}, steps: [note]`, 'app');
    expect(await repo.row()).toMatchObject({ reason: { code: 'step-failed', message: like(/is a link/) } });
    expect(existsSync(join(user.dir, 'outside'))).toBe(false);
  });

  test('a mistake in the file is named before anything runs', async ({ user }) => {
    const misspelt = await migrate(user, 'steps: [], merge: { maxrisk: 1 }', 'app');
    expect(misspelt).toMatchObject({ exitCode: 2, stderr: like(/bad-migration.*maxrisk/s) });
    expect(await migrate(user, 'steps: [', 'app')).toMatchObject({ exitCode: 2, stderr: like(/cannot be loaded/) });
  });
});

describe.concurrent('stages', () => {
  test("a user's own holds the merge until its question is answered", async ({ user }) => {
    const repo = await user.repo('app');
    const fields = `steps: [note], stages: [defineStage({
      name: 'sign-off', picks: { status: 'green', signed: null }, writes: ['signed'], requiredForMerge: ['signed'],
      run: (row) => (row.owner ? review('Does ' + row.owner + ' agree?', { signed: true }) : later(3600_000, 'No owner.')),
    })]`;
    expect((await migrate(user, fields, 'app')).stdout).toMatch(/green \(1\)\n {2}app #1\n {4}No owner/);
    await user.drover('set', '1', 'owner=payments');
    await migrate(user, fields);
    expect(await repo.row()).toMatchObject({ status: 'review', reason: { message: 'Does payments agree?' } });
    await user.drover('approve', '1');
    await migrate(user, fields);
    expect(await repo.row()).toMatchObject({ status: 'merged', cells: { signed: true } });
  });

  test('cannot merge a row by calling it green', async ({ user }) => {
    const repo = await user.repo('app');
    const fields = `steps: [step('break', (repo) => repo.write('index.js', ''))], stages: [defineStage({
      name: 'wish', picks: { status: 'stuck', wished: null }, writes: ['status', 'risk', 'wished'],
      run: () => done({ status: 'green', risk: 1, wished: true }),
    })]`;
    await migrate(user, fields, 'app');
    expect(await repo.row()).toMatchObject({ reason: { code: 'regression' }, cells: { wished: true } });
    expect(await repo.head()).toBe(repo.firstCommit);
  });

  test('a row waits until those before it have landed', async ({ user }) => {
    await user.repo('library', tested({}, { test: '' }));
    await user.repo('app');
    const fields = "steps: [note], targets: ['../library', { target: '../app', waitsFor: ['../library'] }]";
    await migrate(user, fields);
    expect(await user.rows()).toMatchObject([{ status: 'review' }, { status: 'blocked' }]);
    await user.drover('approve', 'library');
    await migrate(user, fields);
    expect(await user.rows()).toMatchObject([{ status: 'merged' }, { status: 'merged' }]);
  });
});

test('a gate of the migration that never passes calls for a person, and one that the change mends does not', async ({
  user,
}) => {
  const [typo, mended] = [await user.repo('typo'), await user.repo('mended')];
  for (const [repo, lint] of [
    [typo, 'chekc-notes'],
    [mended, 'test -e NOTES.md'],
  ] as const) {
    await user.write({
      'notes.ts': `import { defineMigration, script } from 'drover';
        export default defineMigration({ name: 'notes', steps: [script('note', 'echo >NOTES.md')], gates: { lint: '${lint}' } });`,
    });
    await user.drover('run', 'notes.ts', '--auto-merge', '--max-risk', '5', repo.path);
    if (repo === typo)
      expect((await typo.row()).reason).toMatchObject({
        code: 'needs-person',
        message: like(/chekc-notes: not found/),
      });
  }
  expect([await typo.head(), (await mended.row()).status]).toEqual([typo.firstCommit, 'merged']);
});
