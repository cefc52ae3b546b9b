import { mkdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { realPrograms, thisNode, WARM_CACHE } from './support/registry.ts';
import { scanOf, scanWithRealPackages } from './support/scan.ts';
import { app, GREETS, madeUpRegistry } from './support/scan-registry.ts';
import { EXTRA } from './support/size.ts';
import { like, test, testFile } from './support/story.ts';

const withRegistry = madeUpRegistry();

/** A repository whose lockfile holds the versions that its manifest starts at. */
async function locked(user, files, ranges, install = ['npm', 'install', '--no-audit']) {
  const repo = await user.repo('app', files);
  const run = () => execa(install[0], install.slice(1), { cwd: repo.path, env: user.env, extendEnv: false });
  await run();
  await user.write({
    'app/package.json': {
      ...files['package.json'],
      dependencies: { ...files['package.json'].dependencies, ...ranges },
    },
  });
  if (Object.keys(ranges).length > 0) await run();
  await repo.commit({});
  return repo;
}

test('real packages get the right verdicts, with the last good version and a line of the real changelog', async ({
  user,
}) => {
  const { entries, verdicts, exitCode } = await scanWithRealPackages(user, {
    ...app({ uuid: '7.0.2', 'is-number': '6.0.0', 'left-pad': '1.1.0' }, { id: 'assert.equal(app.id(1).length, 36)' }),
    'index.js': "exports.id = (n) => require('is-number')(n) && require('uuid/v4')();\n",
  });

  expect(verdicts).toEqual({ uuid: 'breaking', 'is-number': 'safe', 'left-pad': 'safe' });
  expect(entries.uuid).toMatchObject({
    ...{ is_breaking: true, confidence: 1, last_good_version: '7.0.3', changelog_source: 'CHANGELOG.md, 8.0.0' },
    ...{ error_summary: like(/'\.\/v4' is not defined/), suggested_human_fix: like(/no longer exports.*7\.0\.3/) },
    changelog_citation: like(/Deep requiring/),
  });
  expect(entries['left-pad']).toMatchObject({ loaded_by_tests: false, error_summary: like(/never load/) });
  expect(entries['is-number']).toMatchObject({ loaded_by_tests: true, error_summary: '', last_good_version: '7.0.0' });
  expect(exitCode).toBe(1);
});

test('with no culprit it takes two test runs, and peers move together, in a folder of their own', async ({ user }) => {
  await withRegistry(user);
  const files = app(
    { calm: '~1.0.0', host: '1.0.0', plugin: '1.0.0', idle: '1.0.0' },
    { loads: "require('calm'); require('plugin')" },
  );
  const repo = await user.repo(
    'app',
    Object.fromEntries(Object.entries(files).map(([path, content]) => [`web/${path}`, content])),
  );

  const { report, entries, exitCode } = await scanOf(user, repo.path, '--exclude-deps', 'id*');

  expect(report).toMatchObject({
    test_runs: 2,
    version_test_runs: 0,
    skipped: ['idle'],
    branch_name: 'main',
    model_name: '',
  });
  expect(report.scan_result.manifests_found).toEqual(['web/package.json']);
  expect(entries.calm).toMatchObject({ verdict: 'safe', latest_version: '1.2.0', manifest_path: 'web/package.json' });
  expect(entries.plugin).toMatchObject({ verdict: 'safe', moves_with: ['host'] });
  expect(exitCode).toBe(0);
  expect((await scanOf(user, repo.path, '--mode', 'safe')).report.reports).toEqual([]);
});

test('two that break only together are found, and a test that failed before blames nobody', async ({ user }) => {
  await withRegistry(user);
  const tests = {
    agree: "assert.ok(require('left') < '2' || require('right') < '2', 'left: 2 and right: 2')",
    old: 'assert.fail()',
  };
  const repo = await user.repo('app', {
    ...app({ left: '1.0.0', right: '1.0.0' }, tests, { scripts: { build: 'node build.js', test: 'node test.js' } }),
    'build.js': "if (require('left') >= '2' && require('right') >= '2') throw new Error('They clash.');",
  });

  const { entries, report } = await scanOf(user, repo.path, '--skip-last-good');

  expect(entries.left).toMatchObject({ verdict: 'breaking', breaks_with: ['right'], changelog_citation: '' });
  expect(entries.right).toMatchObject({ verdict: 'breaking', breaks_with: ['left'] });
  expect(report.notes).toEqual([like(/fail before any update.*old/)]);
});

test("a member's own tests count, and a package that only another one loads is not vouched for", async ({ user }) => {
  await withRegistry(user);
  const repo = await user.repo('app', {
    ...app({ runner: '1.0.0', idle: '1.0.0' }, { runs: "require('runner')" }, { workspaces: ['member'] }),
    'cli.js': "require('idle');\n",
    'member/package.json': { name: 'member', scripts: { test: 'node test.js' }, dependencies: { greeter: '1.1.0' } },
    'member/index.js': app({}, {})['index.js'],
    'member/test.js': testFile({ greets: 'app.greet()' }),
    'client/package.json': { dependencies: { calm: '1.0.0' } },
  });

  const { entries, report } = await scanOf(user, repo.path, '--quick', '--skip-last-good');

  expect(entries.greeter.verdict).toBe('breaking');
  expect(entries.idle).toMatchObject({
    verdict: 'safe',
    caveats: [like(/never run the code that uses it, such as cli.js/)],
  });
  expect(report.notes).toEqual([like(/Not scanned.*client\/package.json/)]);
});

describe('nothing is safe without evidence', () => {
  const calm = { calm: '1.0.0' };
  test.for([
    [
      'no tests',
      app(calm, {}, { scripts: { test: 'echo "Error: no test specified" && exit 1' } }),
      [],
      /no test script/,
    ],
    ['a baseline that crashes', { ...app(calm, {}), 'test.js': "require('missing')" }, [], /test script fails/],
    [
      'a baseline that cannot be installed',
      app({ ...calm, absent: '1.0.0' }, {}),
      ['--check-deps', 'calm'],
      /could not be installed/,
    ],
    [
      'a time-out',
      app(calm, { waits: "if (require('calm') > '1.0.0') for (;;);" }),
      ['--timeout', '5'],
      /ran out of its 5 seconds/,
    ],
    ['a misspelt name', app({}, {}), ['--check-deps', 'clam'], /No manifest asks/],
    ['a manifest that cannot be read', { 'package.json': '{' }, [], /not valid JSON/],
  ])('%s', async ([, files, flags, why], { user }) => {
    await withRegistry(user);
    const { report, exitCode } = await scanOf(user, (await user.repo('app', files)).path, ...flags);
    expect(report.reports).toMatchObject([
      { verdict: 'unverified', is_breaking: true, confidence: 0, error_summary: like(why) },
    ]);
    expect(exitCode).toBe(1);
  });
});

test.for([
  ['pnpm', '9'],
  ['yarn', '1'],
])(
  '%s: quick mode accepts a named culprit, and a model explains it and decides nothing',
  EXTRA,
  async ([name, range], { user }) => {
    const registry = await withRegistry(user);
    const { entry } = await realPrograms().obtain(name, range, thisNode);
    await mkdir(user.env.DROVER_CACHE);
    await symlink(join(WARM_CACHE, 'managers'), join(user.env.DROVER_CACHE, 'managers'));
    const files = app({ greeter: '1.1.0', calm: '1.0.0' }, GREETS);
    await user.write({
      'home/.yarnrc': `registry "${registry.url}"\nalways-auth true\ndisable-self-update-check true\n`,
    });
    user.env.npm_config_always_auth = 'true';
    const repo = await locked(user, files, {}, [process.execPath, entry, 'install']);
    await repo.commit({ 'package.json': { ...files['package.json'], packageManager: `${name}@${range}` } });
    const models = await user.models(() => ({ text: 'It is safe. Call hello.' }));

    const { entries, report } = await scanOf(
      user,
      repo.path,
      '--quick',
      '--skip-last-good',
      '--agent',
      'anthropic/claude-haiku-4-5',
    );

    expect(entries.calm.verdict).toBe('safe');
    expect(entries.greeter).toMatchObject({ verdict: 'breaking', suggested_human_fix: 'It is safe. Call hello.' });
    expect(entries.greeter.confidence).toSatisfy((score) => score >= 0.7 && score < 1);
    expect(report).toMatchObject({ test_runs: 3, model_name: 'anthropic/claude-haiku-4-5' });
    expect(report.total_input_tokens).toBeGreaterThan(0);
    expect(JSON.stringify(models.requests[0].body)).toContain('Rename `greet` to `hello`.');
  },
);

test('over a fleet, the safe set merges as one change, and a culprit is repaired in a row of its own', async ({
  user,
}) => {
  await withRegistry(user);
  const repo = await locked(user, app({ greeter: '1.1.0', calm: '1.0.0' }, GREETS), {
    greeter: '^1.1.0',
    calm: '^1.0.0',
  });
  const agent = 'command:if grep -q "What regressed"; then sed -i "s/).greet/).hello/" index.js; fi';
  const run = () => user.drover('run', 'dependency-scan', '--propose', '--auto-merge', '--agent', agent, repo.path);

  const { stdout } = await run();

  const rows = await user.rows();
  expect(
    rows.map(({ status }) => status),
    stdout,
  ).toEqual(['done', 'merged', 'review']);
  expect(rows[0].reason.message).toMatch(/1 safe, 1 breaking.*\ngreeter 3.0.0 is breaking. Last good: 1.1.0/);
  expect((await user.show('1')).cells.scan.reports).toContainEqual(
    expect.objectContaining({ changelog_citation: 'Rename `greet` to `hello`.' }),
  );
  expect(await repo.subjects()).toContain('Update calm to 1.2.0');
  expect(JSON.parse(await repo.read('package.json')).dependencies).toEqual({ greeter: '^1.1.0', calm: '^1.2.0' });
  expect(JSON.parse(await repo.read('package-lock.json')).packages['node_modules/calm'].version).toBe('1.2.0');
  expect(await repo.git('diff', 'main', rows[2].branch, '--', 'index.js', 'package.json')).toMatch(
    /\+.*\.hello\(\)[\s\S]*\+.*"greeter": "\^3.0.0"/,
  );
  await run();
  expect(await user.rows()).toHaveLength(3);
});
