import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { migration, service } from './support/fleet.ts';
import { linearSchema } from './support/linear/schema.ts';
import { startLinear } from './support/linear.ts';
import { type Postgres, startPostgres } from './support/postgres.ts';
import { like, test as story, tested, type User } from './support/story.ts';
import { startWorker, until } from './support/workers.ts';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

const test = story.extend<{ shared: null }>({
  shared: [
    async ({ user }, use) => {
      Object.assign(user.env, { DROVER_DATABASE_URL: await postgres.newDatabase(), DROVER_LEASE_SECONDS: '5' });
      await use(null);
    },
    { auto: true },
  ],
});

async function worker(...args: Parameters<typeof startWorker>) {
  const started = await startWorker(...args);
  onTestFinished(() => void started.signal('SIGKILL'));
  return started;
}

/** Its one stage notes that it began, waits while the file `hold-<worker>` is there, and signs the row. */
async function signing(user: User, comment = '') {
  await user.write({
    'sign.ts': `import { defineMigration, defineStage, done } from 'drover';
      import { appendFileSync, existsSync } from 'node:fs';
      import { basename } from 'node:path';
      const me = basename(process.cwd()); // ${comment}
      const sign = defineStage({
        name: 'sign', picks: { status: 'queued' }, writes: ['status', 'by'],
        async run(row, { board }) {
          appendFileSync('${user.dir}/began', me + '\\n');
          while (existsSync('${user.dir}/hold-' + me)) await new Promise((resolve) => setTimeout(resolve, 50));
          await board.addRow({ target: row.target, key: me, waitsFor: [row.id] , kind: 'trace' });
          return done({ status: 'done', by: me });
        },
      });
      const rest = defineStage({ name: 'rest', picks: { status: 'blocked' }, writes: ['status'], run: () => done({ status: 'skipped' }) });
      export default defineMigration({ name: 'sign', steps: [], stages: [sign, rest] });`,
  });
  return {
    file: join(user.dir, 'sign.ts'),
    hold: (name: string) => writeFile(join(user.dir, `hold-${name}`), ''),
    release: (name: string) => rm(join(user.dir, `hold-${name}`)),
    began: (name: string) =>
      until(
        async () =>
          existsSync(join(user.dir, 'began')) && (await readFile(join(user.dir, 'began'), 'utf8')).includes(name),
      ),
  };
}

test('with no worker, a run on PostgreSQL moves the rows itself, and leaves a wake-up for each', async ({ user }) => {
  const repo = await user.repo('app');
  expect((await user.upgrade(repo.path)).stdout).toContain('1 merged');
  expect(existsSync(join(user.dir, '.drover/board.db'))).toBe(false);
  const client = new pg.Client(user.env.DROVER_DATABASE_URL);
  await client.connect();
  const { rows } = await client.query('select data from drover_jobs.job').finally(() => client.end());
  expect(rows).toEqual([{ data: { row: 1 } }]);
});

test('workers share a recipe, on the terms of the run that named each row', async ({ user }) => {
  const [first, second, held] = [await user.repo('first'), await user.repo('second'), await user.repo('held')];
  const workers = [
    await worker(user, 'ada', ['--concurrency', '1']),
    await worker(user, 'bob', ['--concurrency', '1']),
  ];
  const detached = await user.drover('run', 'node-upgrade', '--to', '24', '--detach', held.path);
  expect(detached.stdout).toContain('Workers go on');
  expect(await user.upgrade(first.path, second.path)).toMatchObject({
    exitCode: 0,
    stdout: like(/2 rows: 2 merged/),
    stderr: like(/first +merged/),
  });
  await until(async () => (await held.row()).status === 'review');
  expect(await held.head()).toBe(held.firstCommit);
  for (const { output } of workers) expect(output()).toMatch(/#\d+ /);
  expect((await user.drover('status')).stdout).toMatch(/ada +ready +\d\/1 .*node-upgrade-24\nbob /);

  // No run is needed for a person's word to take effect.
  expect((await user.drover('approve', held.path)).stdout).toContain('Workers go on');
  await until(async () => (await held.row()).status === 'merged');
});

test('a frozen worker loses its row, and writes nothing when it wakes', async ({ user }) => {
  const { file, hold, release, began } = await signing(user);
  await hold('ada');
  const ada = await worker(user, 'ada', [file]);
  const run = user.drover('run', 'sign.ts', (await user.repo('app')).path);
  await began('ada');
  ada.signal('SIGSTOP');
  await release('ada');
  await worker(user, 'bob', [file]);
  expect((await run).exitCode).toBe(0);
  ada.signal('SIGCONT');
  ada.signal('SIGTERM');
  expect(await ada.ended()).toBe(0);
  expect((await user.show('1')).cells.by).toBe('bob');
  expect((await user.rows()).map(({ status }) => status)).toEqual(['done', 'skipped']);
});

test('a worker outlasts a crash of PostgreSQL, and on SIGTERM finishes its stage and takes no other', async ({
  user,
}) => {
  const { file, hold, release, began } = await signing(user);
  await hold('ada');
  const ada = await worker(user, 'ada', [file, '--concurrency', '1']);
  await user.drover('run', 'sign.ts', (await user.repo('a')).path, (await user.repo('b')).path, '--detach');
  await began('ada');
  await postgres.restart(1500);
  ada.signal('SIGTERM');
  await until(async () => JSON.parse((await user.drover('status', '--json')).stdout).workers[0]?.state === 'draining');
  await release('ada');
  expect(await ada.ended()).toBe(0);
  expect(JSON.parse((await user.drover('status', '--json')).stdout)).toMatchObject({
    rows: [{ status: 'done' }, { status: 'queued' }, { status: 'blocked' }],
    workers: [],
  });
});

test('a worker takes no migration that it lacks, or has in another version', async ({ user }) => {
  const { file } = await signing(user, 'old');
  await worker(user, 'ada', [file]);
  await worker(user, 'bob');
  await signing(user, 'new');
  expect(await user.drover('run', 'sign.ts', (await user.repo('app')).path)).toMatchObject({
    exitCode: 2,
    stderr: like(/ada: Its file differs.*\n.*bob: It was not started with that file/),
  });
  expect(await user.rows()).toMatchObject([{ status: 'queued' }]);
  await worker(user, 'cy', [file]);
  await until(async () => (await user.rows())[0].status === 'done');
});

test('a helper that two files share counts towards both, as it does for a run of either', async ({ user }) => {
  const using = (name: string) => `import { defineMigration } from 'drover';
    import { stages } from './helper.ts';
    export default defineMigration({ name: '${name}', steps: [], stages });`;
  await user.write({
    'helper.ts': `import { defineStage, done } from 'drover';
      export const stages = [defineStage({ name: 'end', picks: { status: 'queued' }, writes: ['status'], run: () => done({ status: 'done' }) })];`,
    'first.ts': using('first'),
    'second.ts': using('second'),
  });
  await worker(user, 'ada', [join(user.dir, 'first.ts'), join(user.dir, 'second.ts')]);
  const { path } = await user.repo('app');
  expect(await user.drover('run', 'second.ts', path)).toMatchObject({ exitCode: 0, stdout: like(/1 done/) });
});

test('tickets become rows when somebody runs the migration, and a worker reports on them', async ({ user }) => {
  const linear = await startLinear(await linearSchema());
  onTestFinished(linear.stop);
  Object.assign(user.env, linear.env);
  const api = await user.repo('api', service());
  const settings = `linear: { label: 'drover', repositories: ['${api.path}'], mergeUnreviewed: true }`;
  await user.write({ 'm.ts': migration(settings, "step('note it', (repo) => repo.write('NOTES.md', 'Noted'))") });
  const ticket = linear.file('Note this', 'Repo: api');
  await user.drover('run', 'm.ts', '--auto-merge', '--max-risk', '5', '--detach');
  const late = linear.file('Note that', 'Repo: api');
  await worker(user, 'ada', [join(user.dir, 'm.ts')]);
  await until(() => ticket.state.name === 'Done');
  expect(await api.read('NOTES.md')).toBe('Noted');
  expect(await user.rows()).toHaveLength(1);
  expect(late.state.name).toBe('Todo');
  expect(linear.violations).toEqual([]);
});

test('a row that no run has named stays as it is, and people are told so', async ({ user }) => {
  const { file } = await signing(user);
  await user.drover('run', 'sign.ts', (await user.repo('app')).path, '--detach');
  const backup = join(user.dir, 'backup');
  await user.drover('export', backup);
  user.env.DROVER_DATABASE_URL = await postgres.newDatabase();
  await user.drover('import', backup);
  await worker(user, 'ada', [file]);
  expect((await user.drover('retry', '1')).stdout).toContain('It goes on in the next run.');
  expect((await user.drover('status')).stdout).toContain('No worker takes #1. No run has named it.');
  await user.drover('run', 'sign.ts');
  expect((await user.show('1')).cells.by).toBe('ada');
});

test('a row waits for a worker that has its toolchain', async ({ user }) => {
  await user.write({
    'edit.ts':
      "import { script } from 'drover'; export default { name: 'edit', steps: [script('edit', 'echo >> index.js')] };",
  });
  const file = join(user.dir, 'edit.ts');
  const [old, recent] = [await user.repo('old'), await user.repo('recent', tested({ '.nvmrc': '24\n' }))];
  const PATH = user.env.PATH.replace(`${process.env.DROVER_TEST_NODE_24}`, '');
  await worker(user, 'ada', [file], { PATH });
  expect(await user.drover('run', 'edit.ts', '--auto-merge', old.path, recent.path)).toMatchObject({
    exitCode: 2,
    stderr: like(/#2: .*Node 24/),
  });
  expect(await user.rows()).toMatchObject([{ status: 'merged' }, { status: 'queued' }]);
  expect((await user.drover('status')).stdout).toContain('No worker takes #2');
  await worker(user, 'bob', [file]);
  await until(async () => (await recent.row()).status === 'merged');
});

test('a board that cannot be reached is named without its password', async ({ user }) => {
  user.env.DROVER_DATABASE_URL = `postgres://pat:hunter2-secret@localhost/board?host=${user.dir}`;
  expect(await user.drover('status')).toMatchObject({
    exitCode: 2,
    stderr: like(/postgres:\/\/localhost\/board cannot be opened/),
  });
  delete user.env.DROVER_DATABASE_URL;
  expect(await user.drover('worker')).toMatchObject({ exitCode: 2, stderr: like(/needs a board on PostgreSQL/) });
});
