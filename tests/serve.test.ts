import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { migration, RENAME_BOTH, service } from './support/fleet.ts';
import { serve } from './support/serve.ts';
import { test } from './support/story.ts';

test('it listens on loopback, keeps no secret on disk, and a link ends with its server', async ({ user }) => {
  const named = (await user.drover('token', 'create', 'ada', '--role', 'operator', '--owner', '@acme/web')).stdout;
  const [first, second] = [await serve(user), await serve(user)];
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await first.get('/api/me', named)).toEqual({ name: 'ada', role: 'operator', owners: ['@acme/web'] });
  expect((await user.drover('token')).stdout).toMatch(/ada +operator +@acme\/web .*never\npat \(sign-in link\)/);
  for (const file of ['board.db', 'board.db-wal']) {
    const stored = await readFile(join(user.dir, '.drover', file), 'latin1');
    expect([stored.includes(named), stored.includes(first.token)]).toEqual([false, false]);
  }

  const taken = await user.drover('serve', '--port', new URL(first.url).port);
  expect([taken.exitCode, taken.stderr]).toEqual([2, expect.stringContaining('is in use')]);
  expect((await second.get('/api/me', first.token)).name).toBe('pat');
  first.kill();
  await first.stop();
  expect((await second.get('/api/me', first.token)).error.code).toBe('unauthorized');
  expect((await second.stop()).exitCode).toBe(130);
  expect(JSON.parse((await user.drover('token', 'list', '--json')).stdout).tokens).toMatchObject([{ name: 'ada' }]);
});

test('it moves the rows of several migrations, and ends when one cannot start', async ({ user }) => {
  await Promise.all([user.repo('a', service()), user.repo('b', service())]);
  await user.write({
    'one.ts': migration("targets: ['a']", RENAME_BOTH),
    'two.ts': migration("targets: ['b'], name: 'other', merge: { requireOwner: true }", RENAME_BOTH),
    'none.ts': migration("name: 'none'"),
  });
  const server = await serve(user, 'one.ts', 'two.ts', '--auto-merge');
  const reach = (...expected) =>
    vi.waitFor(
      async () => expect((await server.get('/api/rows?sort=name')).rows.map(({ status }) => status)).toEqual(expected),
      { timeout: 60_000, interval: 200 },
    );
  await reach('merged', 'review');
  await user.drover('set', 'b', 'owners=@acme/web');
  await reach('merged', 'merged');
  expect((await server.get('/api/migrations')).migrations).toMatchObject([{ running: true }, { running: true }]);
  await server.stop();

  const failed = await user.drover('serve', '--port', '0', '--no-link', 'one.ts', 'none.ts');
  expect([failed.exitCode, failed.stderr]).toEqual([2, expect.stringContaining('none has no targets yet')]);
  expect(failed.stdout).not.toContain('token=');
});

test('a variable that a gate is granted stays out of the logs that a viewer reads', async ({ user }) => {
  await user.repo('a', service());
  user.env.LICENCE = 'a-licence-of-our-own';
  const gates = "gates: { lint: { command: 'echo under $LICENCE', env: ['LICENCE'] } }";
  await user.write({ 'm.ts': migration(`targets: ['a'], ${gates}`, RENAME_BOTH) });
  await user.drover('run', 'm.ts');
  const server = await serve(user, 'm.ts');
  const { before } = (await server.get('/api/rows/1')).gates.find(({ name }) => name === 'lint');
  expect((await server.get(`/api/rows/1/logs/${before.log}`)).text).toBe('under [masked LICENCE]\n');
});
