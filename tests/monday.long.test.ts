import { expect, onTestFinished } from 'vitest';
import { migration } from './support/fleet.ts';
import { BOARD } from './support/monday/account.ts';
import { SAYS, STATUS } from './support/monday/bench.ts';
import { mondaySchema } from './support/monday/schema.ts';
import { failure, type Monday, startMonday } from './support/monday/server.ts';
import { like, test, type User } from './support/story.ts';

async function mirrored(user: User): Promise<Monday> {
  const monday = await startMonday(await mondaySchema());
  onTestFinished(() => monday.close());
  Object.assign(user.env, monday.env);
  await user.write({
    'notice.ts': `import { defineMigration, script } from 'drover';
      export default defineMigration({
        name: 'notice',
        steps: [script('add a notice', 'echo hello > NOTICE')],
        monday: { board: ${BOARD} },
      });`,
  });
  return monday;
}

test('an approval on monday.com merges the commit that it was given for, and no other', async ({ user }) => {
  const { account, invalid } = await mirrored(user);
  const api = await user.repo('api');
  const run = () => user.drover('run', 'notice.ts', api.path);
  await run();
  const asked = account.shown('api');
  expect(asked).toMatchObject({ [STATUS]: 'review', Target: api.path });

  account.logLagMs = 60_000;
  account.edit('api', STATUS, 'approve');
  await api.commit({ 'README.md': 'The base moves.\n' });
  await run();
  account.wait(61);
  account.logLagMs = 0;
  await run();
  expect(await api.subjects()).toHaveLength(2);
  expect(account.shown('api')).toMatchObject({ [STATUS]: 'review', [SAYS]: expect.stringContaining('Not applied') });
  expect(account.shown('api').Commit).not.toBe(asked.Commit);

  account.edit('api', STATUS, 'approve');
  await run();
  expect(await api.read('NOTICE')).toBe('hello\n');
  expect(account.shown('api')[STATUS]).toBe('merged');
  expect(JSON.stringify(await api.row())).toContain('person:Ada Lovelace');
  expect(invalid).toEqual([]);
});

test('a wrong token stops a run, a dry run calls nothing, and an outage holds back only the merge', async ({
  user,
}) => {
  const monday = await mirrored(user);
  const api = await user.repo('api');
  const run = (...flags: string[]) => user.drover('run', 'notice.ts', api.path, ...flags);
  user.env.MONDAY_API_TOKEN = 'wrong';
  expect(await run()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('refuses the token') });

  Object.assign(user.env, monday.env);
  expect([(await run('--dry-run')).exitCode, monday.calls]).toEqual([0, []]);

  for (let n = 0; n < 9; n++) monday.once('Overview', () => failure(503, 'SERVICE_UNAVAILABLE'));
  expect(await run('--auto-merge')).toMatchObject({
    exitCode: 0,
    stdout: like(/It merges once monday.com can be read.*1 green/s),
    stderr: like(/Rows move/),
  });
  expect(await api.head()).toBe(api.firstCommit);
});

test('a rejection that the first call of a run missed is read before the merge', async ({ user }) => {
  const monday = await mirrored(user);
  const api = await user.repo('api');
  await user.drover('run', 'notice.ts', api.path);
  monday.account.edit('api', STATUS, 'reject');
  monday.once('Overview', () => failure(503, 'SERVICE_UNAVAILABLE'));
  await user.drover('run', 'notice.ts', api.path, '--auto-merge');
  expect([(await api.row()).status, await api.head()]).toEqual(['closed', api.firstCommit]);
});

test('a "No" in a cell that merging requires is no yes', async ({ user }) => {
  const api = await user.repo('api');
  const stage = "{ name: 'sign', picks: { status: 'green', ok: null }, writes: ['ok'], requiredForMerge: ['ok'], run }";
  await user.write({
    'm.ts': migration(
      `stages: [defineStage(${stage})]`,
      "script('add a notice', 'echo hello > NOTICE')",
      "import { defineStage, done } from 'drover'; const run = async () => done({ ok: false });",
    ),
  });
  const statusAfter = async (answer) => {
    await user.drover('set', 'api', `ok=${answer}`);
    await user.drover('run', 'm.ts', api.path, '--auto-merge');
    return (await api.row()).status;
  };
  await user.drover('run', 'm.ts', api.path, '--auto-merge');
  expect([await statusAfter('No'), await statusAfter('yes')]).toEqual(['review', 'merged']);
});
