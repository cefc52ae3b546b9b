import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { like, test, tested, type User } from './support/story.ts';

const SERVER = `
const { at, healthy = true } = require('./settings');
require('http').createServer((request, response) => {
  if (request.url === '/health') response.statusCode = healthy ? 200 : 503;
  let body = '';
  request.on('data', (chunk) => (body += chunk)).on('end', () =>
    response.end(JSON.stringify({ id: require('crypto').randomUUID(), at: at(), self: request.headers.host, body })));
}).listen(process.env.PORT);
`;
const SETTINGS = 'exports.at = () => new Date().toISOString();\n';
const service = (settings = SETTINGS) =>
  tested({ 'server.js': SERVER, 'settings.js': settings }, { start: 'node server.js' });

/** Appends each repository's `edit.txt` to its settings. */
const migrationWith = (user: User, gates: object) =>
  user.write({
    'change.ts': `import { defineMigration, script } from 'drover';
      export default defineMigration({ name: 'change', steps: [script('edit', 'cat edit.txt >> settings.js')], gates: ${JSON.stringify(gates)} });`,
  });
const changed = (user: User, name: string, edit: string, files = service()) =>
  user.repo(name, { ...files, 'edit.txt': `${edit}\n` });

test('a service must get healthy, and answer as it did', async ({ user }) => {
  const boot = { command: 'node server.js', health: '/health', seconds: 3 };
  await migrationWith(user, {
    boot,
    behaviour: { requests: [{ path: '/a' }, { method: 'POST', path: '/a', body: { n: 1 } }] },
  });
  const same = await changed(user, 'same', '// no effect');
  const date = await changed(user, 'date', 'exports.at = Date.now;');
  const crash = await changed(user, 'crash', 'throw new TypeError("no bean");');
  const sick = await changed(user, 'sick', 'exports.healthy = false;');
  const never = await changed(user, 'never', '// no effect', service('throw new Error("no database");\n'));
  await user.drover(
    'run',
    'change.ts',
    '--auto-merge',
    '--max-risk',
    '5',
    ...[same, date, crash, sick, never].map(({ path }) => path),
  );

  expect(await same.row()).toMatchObject({ status: 'merged' });
  expect((await date.row()).reason.message).toMatch(/behaviour gate gets a different answer to 2 requests/);
  expect((await user.drover('show', date.path)).stdout).toMatch(/POST \/a: body.at was "20.*Z", and is now \d{13}/);
  expect((await crash.row()).reason.message).toMatch(
    /boot gate fails; the behaviour gate did not run.*\nTypeError: no bean/,
  );
  expect((await user.drover('show', sick.path)).stdout).toContain('GET /health gave 503');
  expect(await sick.row()).toMatchObject({ status: 'stuck' });
  expect(await never.row()).toMatchObject({ status: 'review', reason: { message: like(/fails before any change/) } });
});

test('a value that two early runs agreed on by chance is no regression, with a start script that was found', async ({
  user,
}) => {
  // The third start of the service falls into another "day".
  const { url } = await environment();
  const day = `const day = require('child_process').execFileSync(process.execPath, ['-e', "fetch('${url}/count').then((r) => r.text()).then(console.log)"]);
    exports.at = () => (Number(day) > 2 ? '2027-01-01' : '2026-12-31');\n`;
  await migrationWith(user, { boot: { network: true }, behaviour: { requests: [{ path: '/' }] } });
  const repo = await changed(user, 'midnight', '// no effect', service(day));
  await user.drover('run', 'change.ts', '--dry-run', repo.path);
  expect(await repo.row()).toMatchObject({ status: 'verified' });
});

/** A development environment, which logs what is asked of it and can refuse or keep a call waiting. */
async function environment() {
  const state = { calls: [] as string[], hangs: '', refuses: '', count: 0 };
  const server = createServer(({ url = '' }, response) => {
    state.calls.push(url.slice(1));
    if (state.refuses && url.includes(state.refuses)) response.statusCode = 500;
    if (!state.hangs || !url.includes(state.hangs)) response.end(String(++state.count));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const call = (verb: string) =>
    `node -e 'fetch("${url}/${verb}-" + process.env.DROVER_ROW).then((r) => process.exit(r.ok ? 0 : 1))'`;
  const deploy = { up: call('up'), test: `${call('test')} && node smoke.js`, down: call('down') };
  return { state, url, deploy };
}

const SMOKE = "require('node:test')('smoke', () => require('node:assert').ok(!require('./settings').broken));\n";
const deployed = tested({ 'settings.js': '', 'smoke.js': SMOKE });

test('rows deploy in turn and always tear down, and a failed integration test goes to an agent', async ({ user }) => {
  const { state, deploy } = await environment();
  await migrationWith(user, { deploy });
  const fine = await changed(user, 'fine', '// no effect', deployed);
  const mended = await changed(user, 'mended', 'exports.broken = true;', deployed);
  const red = await changed(user, 'red', '// no effect', {
    ...deployed,
    'test.js': "if (require('fs').readFileSync('settings.js').length) process.exit(1);",
  });
  const agent = 'command:grep -q "deploy (tests)" && sed -i s/true/false/ settings.js';
  await user.drover(
    'run',
    'change.ts',
    '--dry-run',
    '--concurrency',
    '3',
    '--agent',
    agent,
    fine.path,
    mended.path,
    red.path,
  );

  expect(await fine.row()).toMatchObject({ status: 'verified' });
  expect(await mended.row()).toMatchObject({ status: 'verified' });
  expect((await user.drover('show', mended.path)).stdout).toContain('+exports.broken = false;');
  expect(await red.row()).toMatchObject({ status: 'stuck' });
  expect(state.calls.join(' ')).toMatch(/^(up-(\d) test-\2 down-\2 ?)+$/);
  expect(state.calls.filter((call) => call === 'up-3')).toHaveLength(1);
});

test('an environment that is down vouches for nothing, and one that cannot be torn down gets no more', async ({
  user,
}) => {
  const { state, deploy } = await environment();
  await migrationWith(user, { deploy });
  state.refuses = 'up';
  const first = await changed(user, 'first', '// no effect', deployed);
  await user.drover('run', 'change.ts', '--auto-merge', '--max-risk', '5', first.path);
  expect(await first.row()).toMatchObject({ status: 'review', reason: { message: like(/The deployment fails/) } });
  expect(state.calls.join(' ')).toMatch(/^(up-1 down-1 ?)+$/);

  Object.assign(state, { refuses: 'down', calls: [] });
  const others = [
    await changed(user, 'second', '// no effect', deployed),
    await changed(user, 'third', '// no effect', deployed),
  ];
  await user.drover('run', 'change.ts', ...others.map(({ path }) => path));
  for (const repo of others) expect(await repo.row()).toMatchObject({ reason: { code: 'teardown-failed' } });
  await user.write({
    'other.ts': (await readFile(join(user.dir, 'change.ts'), 'utf8')).replace("'change'", "'other'"),
  });
  expect((await user.drover('run', 'other.ts', first.path)).stdout).toContain(
    'A deployment of change was never torn down',
  );
  expect(state.calls.filter((call) => call.startsWith('up'))).toHaveLength(1);
});

test.for(['SIGINT', 'SIGKILL'] as const)(
  'a deployment is torn down after %s, even if its row is skipped',
  async (signal, { user }) => {
    const { state, deploy } = await environment();
    await migrationWith(user, { deploy });
    const repo = await changed(user, 'app', '// no effect', deployed);
    state.hangs = 'test';
    const run = user.drover('run', 'change.ts', repo.path);
    await vi.waitFor(() => expect(state.calls).toContain('test-1'), { timeout: 60_000 });
    run.kill(signal);
    await run;
    expect(state.calls.includes('down-1')).toBe(signal === 'SIGINT');
    await user.drover('skip', '1');
    await user.drover('run', 'change.ts', repo.path);
    expect(state.calls).toEqual(['up-1', 'test-1', 'down-1']);
  },
);

test.for([
  [
    { boot: { name: 'api', command: 'x' }, behaviour: { requests: [{ service: 'apy', path: '/' }] } },
    /needs a service/,
  ],
  [{ boot: [], behaviour: { requests: [{ path: '/' }] } }, /at gates.boot/],
  [{ boot: { command: 'x', health: 'health' } }, /starts with \/.*\n.*gates.boot.health/],
  [{ deploy: { up: 'x', down: 'x' } }, /gates.deploy.test/],
])('%j is refused with its cause', async ([gates, cause], { user }) => {
  await migrationWith(user, gates);
  expect(await user.drover('run', 'change.ts', '.')).toMatchObject({ exitCode: 2, stderr: like(cause) });
});

test("only a row's scope is gated, so an edit outside it calls for a person", async ({ user }) => {
  const inFolder = (dir: string) => Object.entries(tested()).map(([file, text]) => [`${dir}/${file}`, text]);
  const repo = await user.repo('two', Object.fromEntries([...inFolder('a'), ...inFolder('b')]));
  await user.write({
    'change.ts': `import { defineMigration, script } from 'drover';
      const steps = [script('edit', 'echo "throw 1" >> b/index.js')];
      export default defineMigration({ name: 'change', steps: [], kinds: { change: () => ({ steps, scope: ['./a/'] }) } });`,
  });
  await user.drover('run', 'change.ts', '--auto-merge', '--max-risk', '5', repo.path);
  expect((await repo.row()).reason).toMatchObject({
    code: 'needs-person',
    message: like(/b.index.js: .* outside the row's scope/),
  });
});
