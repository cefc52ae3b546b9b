import { describe, expect } from 'vitest';
import { serve } from './support/registry.ts';
import { like, test, tested, testFile } from './support/story.ts';

const ON_NEW_NODE = "process.version.startsWith('v24')";
const gateOf = (row, name: string) => row.cells.evidence.gates.find((gate) => gate.name === name);

describe.concurrent('a regression never merges', () => {
  const stuck = { status: 'stuck', reason: { code: 'regression' } };

  test('when a test breaks, and show gives the gates, the failing lines and the diff', async ({ user }) => {
    const tests = testFile({ adds: 'app.add(1, 2)', breaks: "if (isNew) throw new TypeError('gone in 24')" });
    const repo = await user.repo('app', tested({ 'test.js': tests }));
    expect((await user.upgrade('app')).exitCode).toBe(1);
    expect(await repo.row()).toMatchObject(stuck);
    expect(await repo.git('branch', '--format=%(objectname)')).toBe(repo.firstCommit);

    const { stdout } = await user.drover('show', 'app');
    expect(stdout).toMatch(/test +passed \(node:test: 2 passed\).*failed, exit 1.*regressed/);
    expect(stdout).toMatch(/regressed: test.js > breaks\n.*gone in 24/);
    expect(stdout).toContain('-20\n+24');
    expect(await user.drover('approve', 'app')).toMatchObject({ exitCode: 2, stderr: like(/no approval waives/) });
  });

  test('when the tests pass and the build breaks', async ({ user }) => {
    const repo = await user.repo('app', tested({}, { build: `node -e "process.exit(+${ON_NEW_NODE})"` }));
    await user.upgrade('app');
    const row = await repo.row();
    expect(row).toMatchObject(stuck);
    expect([gateOf(row, 'build').verdict, gateOf(row, 'test').verdict]).toEqual(['regressed', 'passes']);
  });

  test('when one failure gives way to a crash at load, with the same exit status', async ({ user }) => {
    const index = `if (${ON_NEW_NODE}) missing();\nexports.add = (a, b) => a + b;\n`;
    const tests = testFile({ adds: 'app.add(1, 2)', 'has always failed': 'assert.fail()' });
    const repo = await user.repo('app', tested({ 'index.js': index, 'test.js': tests }));
    await user.upgrade('app');
    expect(await repo.row()).toMatchObject(stuck);
  });

  test('when the script hides the failure, or the test skips itself', async ({ user }) => {
    const breaks = testFile({ adds: 'app.add(1, 2)', other: 'assert.ok(!isNew)' });
    await user.repo('hides', tested({ 'test.js': breaks }, { test: 'node test.js || true' }));
    await user.repo('skips', tested({ 'test.js': testFile({ adds: 'app.add(1, 2)', other: 'if (isNew) t.skip()' }) }));
    await user.upgrade('hides', 'skips');
    expect(await user.rows()).toMatchObject([stuck, stuck]);
  });

  test('when a steady test passes only on a retry', async ({ user }) => {
    const once = "if (isNew && !fs.existsSync('ran')) { fs.writeFileSync('ran', ''); assert.fail(); } app.add(1, 2)";
    const repo = await user.repo('app', tested({ 'test.js': testFile({ once }) }));
    await user.upgrade('app');
    expect(await repo.row()).toMatchObject({ reason: { code: 'regression', message: like(/only on a retry/) } });
  });

  test('when the tests hang or print without end', async ({ user }) => {
    const after = (code: string) => tested({ 'test.js': `require('./index'); if (${ON_NEW_NODE}) ${code}` });
    await user.repo('hangs', after('setInterval(() => {}, 1000);'));
    await user.repo('floods', after("require('child_process').spawnSync('yes', { stdio: 'inherit' });"));
    await user.upgrade('--gate-timeout', '12', 'hangs', 'floods');
    const [hangs, floods] = await user.rows();
    expect(hangs.reason).toMatchObject({ code: 'regression', message: like(/ran out of time|hung/) });
    expect(floods.reason).toMatchObject({ code: 'regression', message: like(/output limit/) });
  });

  test('when a service no longer starts', async ({ user }) => {
    const server = `if (${ON_NEW_NODE} || process.env.BROWSER !== 'none') missing();\nrequire('http').createServer((q, r) => r.end()).listen(8080);\n`;
    const repo = await user.repo('app', tested({ 'server.js': server }, { start: 'node server.js' }));
    await user.upgrade('app');
    expect(gateOf(await repo.row(), 'boot')).toMatchObject({ verdict: 'regressed', before: { result: 'passed' } });
  });
});

describe.concurrent('weak evidence goes to a person', () => {
  test('when no test runs, or none runs the source', async ({ user }) => {
    await user.repo('placeholder', tested({}, { test: 'echo "Error: no test specified" && exit 1' }));
    await user.repo('echo', tested({}, { test: 'echo ok' }));
    await user.repo('blind', tested({ 'test.js': "require('node:test')('nothing', () => {});\n" }));
    const { exitCode } = await user.upgrade('--max-risk', '5', 'placeholder', 'echo', 'blind');
    expect(exitCode).toBe(0);
    expect(await user.rows()).toMatchObject(Array(3).fill({ status: 'review', reason: { code: 'no-eyesight' } }));
  });

  test('when a test fails on both sides, until the limit is raised', async ({ user }) => {
    const tests = testFile({ adds: 'app.add(1, 2)', 'needs Redis': 'assert.fail()' });
    const repo = await user.repo('app', tested({ 'test.js': tests }));
    await user.upgrade('app');
    const row = await repo.row();
    expect(row).toMatchObject({ status: 'review', risk: 3, reason: { code: 'risk-too-high' } });
    expect(gateOf(row, 'test').counts).toEqual({ passes: 1, 'already-failing': 1 });
    await user.upgrade('--max-risk', '3', 'app');
    expect(await repo.row()).toMatchObject({ status: 'merged' });
  });
});

describe.concurrent('gates', () => {
  test('judge the parts of a script apart, and keep nothing that they write', async ({ user }) => {
    const scripts = { pretest: 'eslint .', test: 'node test.js && touch report.txt', posttest: 'npm audit' };
    const repo = await user.repo('app', tested({}, scripts));
    await user.upgrade('app');
    const row = await repo.row();
    expect(row).toMatchObject({ status: 'merged', risk: 2 });
    expect(gateOf(row, 'test: eslint').verdict).toBe('already-failing');
    expect(gateOf(row, 'test: node').verdict).toBe('passes');
    expect(await repo.git('diff', '--name-only', repo.firstCommit)).toBe('.nvmrc');
  });

  test('name the Node, its pin and the error when the base commit cannot be installed', async ({ user }) => {
    const manifest = { name: 'app', version: '1.0.0', dependencies: { gone: 'file:gone.tgz' } };
    const repo = await user.repo('app', tested({ 'package.json': manifest }));
    await user.upgrade('app');
    expect((await repo.row()).reason).toMatchObject({
      code: 'install-failed',
      message: like(/before any change, on Node 20\.\S+ \(\.nvmrc says 20.*\)\.\n.*ENOENT/),
    });
  });

  test('run in each workspace package when the root has no script', async ({ user }) => {
    const member = (name: string) =>
      Object.entries(tested({ 'package.json': { name, version: '1.0.0', scripts: { test: 'node test.js' } } })).map(
        ([file, content]) => [`packages/${name}/${file}`, content],
      );
    const root = { '.nvmrc': '20\n', 'package.json': { private: true, workspaces: ['packages/*'] } };
    const repo = await user.repo('app', { ...root, ...Object.fromEntries([...member('a'), ...member('b')]) });
    await user.upgrade('app');
    const row = await repo.row();
    expect(row.status).toBe('merged');
    expect(row.cells.evidence.gates.map(({ name }) => name)).toEqual([
      ...['install', 'test (packages/a)', 'test (packages/b)'],
    ]);
  });

  test('see no home, board, variable or host, unless the migration grants it', async ({ user }) => {
    const server = await serve((_request, response) => response.end());
    user.env.SECRET = 'sesame';
    await user.write({ 'home/secret': 'sesame' });
    const confined = (granted: boolean) =>
      testFile({
        files: `assert.deepEqual(['${user.env.HOME}/secret', '${user.dir}/.drover'].filter(fs.existsSync), [])`,
        variable: `assert.equal(process.env.SECRET, ${granted ? "'sesame'" : undefined}); app.add(1, 2)`,
        network: `assert.equal(await fetch('${server.url}').then(() => true, () => false), ${granted})`,
      });
    await user.repo('closed', tested({ 'test.js': confined(false) }));
    await user.repo('open', tested({ 'test.js': confined(true) }));
    await user.write({
      'granted.ts': `import { nodeUpgrade } from 'drover/recipes';
        export default { ...nodeUpgrade({ to: 24 }), gates: { test: { network: true, env: ['SECRET'] } } };`,
    });
    await user.upgrade('closed');
    await user.drover('run', 'granted.ts', '--auto-merge', 'open');
    server.close();
    expect(await user.rows()).toMatchObject(Array(2).fill({ status: 'merged', risk: 1 }));
  });
});
