import { existsSync } from 'node:fs';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { type Postgres, startPostgres } from './support/postgres.ts';
import { CLI, like, test } from './support/story.ts';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

test('a board moves to PostgreSQL and back, and after gc its merged row can still be opened and reverted', async ({
  user,
}) => {
  const { drover, env, dir } = user;
  expect(await drover('export')).toMatchObject({ exitCode: 2, stderr: like(/no-board/) });
  const repo = await user.repo('app');
  await user.upgrade(repo.path);
  const before = await user.show('1');
  expect(before.status).toBe('merged');

  expect((await drover('export', 'board.gz')).stdout).toMatch(/^Exported 1 row, /);
  expect((await stat(join(dir, 'board.gz'))).mode & 0o777).toBe(0o600);
  expect(await drover('export', 'board.gz')).toMatchObject({ exitCode: 2, stderr: like(/file-exists/) });
  expect((await readdir(dir)).filter((name) => /partial|jsonl/.test(name))).toEqual([]);

  env.DROVER_HOME = join(dir, 'restored');
  await writeFile(join(dir, 'cut.gz'), (await readFile(join(dir, 'board.gz'))).subarray(0, -20));
  expect(await drover('import', 'cut.gz')).toMatchObject({ exitCode: 2, stderr: like(/export-truncated/) });
  expect(existsSync(env.DROVER_HOME)).toBe(false);

  const { host, user: role, database } = postgres.connection;
  const DROVER_DATABASE_URL = `postgres://${role}@${encodeURIComponent(host)}/${database}`;
  const [here, there] = [env, { ...env, DROVER_DATABASE_URL }].map((each) => ({
    cwd: dir,
    env: each,
    extendEnv: false,
  }));
  await execa(process.execPath, [CLI, 'import', 'board.gz'], there);
  await execa(process.execPath, [CLI, 'export', '-'], { ...there, encoding: 'buffer' }).pipe(
    process.execPath,
    [CLI, 'import', '-'],
    here,
  );
  expect(await user.show('1')).toEqual(before);

  await drover('open', '1', '--', 'sh', '-c', 'echo mine > note');
  const { cache, board } = JSON.parse(
    (await drover('gc', '--cache-gb', '0', '--log-days', '0', '--shrink', '--json')).stdout,
  );
  expect([cache.bytesLeft, board]).toEqual([0, expect.objectContaining({ rows: 1, shrunk: true })]);
  expect(await readdir(join(dir, 'cache/mirrors'))).toEqual([]);
  expect((await drover('show', '1', '--log', 'test')).stdout).toContain('This log was removed by drover gc.');
  expect((await drover('open', '1', '--', 'cat', 'note')).stdout).toBe('mine');
  await drover('revert', '1');
  expect(await repo.read('.nvmrc')).toBe('20\n');
});

test('an export to standard output that loses PostgreSQL fails, and does not start again in the same stream', async ({
  user: { drover, env },
}) => {
  env.DROVER_DATABASE_URL = await postgres.newDatabase();
  await drover('status');
  const client = new pg.Client(env.DROVER_DATABASE_URL);
  await client.connect();
  onTestFinished(() => client.end());
  // The export waits here, some way into its output.
  await client.query('begin; lock table tokens');
  const exporting = drover('export', '-');
  const cut = 'select pg_terminate_backend(pid) from pg_locks where not granted';
  await expect.poll(async () => (await client.query(cut)).rowCount, { timeout: 60_000 }).toBe(1);
  await client.query('rollback');
  expect(await exporting).toMatchObject({ exitCode: 2, stderr: like(/export-interrupted/) });
});
