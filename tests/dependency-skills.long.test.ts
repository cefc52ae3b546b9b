import { expect } from 'vitest';
import { type Files, type Release, startRegistry } from './support/registry.ts';
import { like, test, tested, testFile } from './support/story.ts';

const dates = (version: string, isDate: string): Release => ({
  ...{ name: 'dates', version },
  files: { 'index.js': `const util = require('util');\nmodule.exports = (value) => ${isDate}(value);\n` },
});
const calendar = (name: string, range: string): Release => ({
  ...{ name, version: '1.0.0', dependencies: { dates: range } },
  files: { 'index.js': "module.exports = require('dates');" },
});
const RELEASES: Release[] = [
  dates('1.0.0', 'util.isDate'),
  dates('1.1.0', 'util.types.isDate'),
  calendar('loose', '^1.0.0'),
  calendar('strict', '1.0.0'),
  { name: '@types/node', version: '20.0.0' },
  { name: '@types/node', version: '24.0.0' },
];

const OLD_COMPILER = `if (require('@types/node') !== '20.0.0') {
  console.log("node_modules/@types/node/fs.d.ts(1,1): error TS1005: ',' expected.");
  process.exit(2);
}`;

function using(name: string, manifest: object, files: Files): Files {
  return tested({
    'package.json': { name: 'app', private: true, scripts: { test: 'node test.js' }, ...manifest },
    'index.js': `exports.isDate = require('${name}');\n`,
    'test.js': testFile({ dates: 'assert.ok(app.isDate(new Date()))' }),
    ...files,
  });
}

test('dependencies and scripts are mended by the smallest step, and only the safe steps merge', async ({ user }) => {
  const registry = await startRegistry(RELEASES);
  user.env.npm_config_registry = registry.url;
  const entry = (name: string, version: string, dependencies?: object) => {
    const resolved = `${registry.url}${name}/-/${name.replace(/.*\//, '')}-${version}.tgz`;
    return { [`node_modules/${name}`]: { version, resolved, dependencies } };
  };
  const dependencies = { '@types/node': '^20.0.0', loose: '^1.0.0' };
  const packages = {
    '': { name: 'app', dependencies },
    ...entry('@types/node', '20.0.0'),
    ...entry('dates', '1.0.0'),
    ...entry('loose', '1.0.0', { dates: '^1.0.0' }),
  };
  const locked = await user.repo(
    'locked',
    using(
      'loose',
      { dependencies, scripts: { test: 'node test.js', typecheck: 'node tsc.js' } },
      { 'package-lock.json': { name: 'app', lockfileVersion: 3, packages }, 'tsc.js': OLD_COMPILER },
    ),
  );
  const unlocked = await user.repo('unlocked', using('strict', { dependencies: { strict: '^1.0.0' } }, {}));
  // On Node 24 the folder's index would run alone, and pass.
  const scripts = await user.repo('scripts', {
    ...tested({}, { test: 'node --test test/', serve: 'node --harmony-atomics index.js' }),
    'test/index.js': "require('node:test')('first', () => require('..').add(1, 2));",
    'test/second.js': "require('node:test')('second', () => {});",
  });

  await user.upgrade(locked.path, unlocked.path, scripts.path).finally(registry.close);
  const [first, second, third] = await Promise.all([locked.row(), unlocked.row(), scripts.row()]);

  expect(first).toMatchObject({ status: 'merged', risk: 2 });
  expect(JSON.parse(await locked.read('package.json')).dependencies).toEqual(dependencies);
  expect(JSON.parse(await locked.read('package-lock.json')).packages).toMatchObject({
    'node_modules/@types/node': { version: '20.0.0' },
    'node_modules/dates': { version: '1.1.0' },
  });

  expect(second).toMatchObject({ status: 'review', risk: 3 });
  expect(second.cells.change.repairs).toMatchObject([{ summary: 'Override dates with ^1.1.0', kept: true }]);
  expect(second.cells.change.files).toMatchObject([{ path: '.nvmrc' }, { path: 'package.json' }]);

  expect(third).toMatchObject({ status: 'review', risk: 3, cells: { evidence: { regressed: false } } });
  expect(third.cells.change.repairs).toMatchObject([
    { skill: 'node-test-arguments', kept: true },
    { skill: 'removed-flags', summary: like(/harmony-atomics/), kept: true },
  ]);
});

test("an agent's new range gets Drover's lockfile, in its own row and in the next", async ({ user }) => {
  const registry = await startRegistry(RELEASES);
  user.env.npm_config_registry = registry.url;
  const dependencies = { dates: '1.0.0' };
  const resolved = `${registry.url}dates/-/dates-1.0.0.tgz`;
  const packages = { '': { name: 'app', dependencies }, 'node_modules/dates': { version: '1.0.0', resolved } };
  const files = using(
    'dates',
    { dependencies },
    { 'package-lock.json': { name: 'app', lockfileVersion: 3, packages } },
  );
  const repos = [await user.repo('first', files), await user.repo('second', files)];
  await user.write({
    'up.ts': `import { nodeUpgrade } from 'drover/recipes';
      export default { ...nodeUpgrade({ to: 24 }), repair: { maxTrials: 0 } };`,
  });
  const agent = 'command:sed -i s/1.0.0/1.1.0/ package.json; echo garbled >package-lock.json';
  await user.drover('run', 'up.ts', 'first', 'second', '--auto-merge', '--max-risk', '3', '--agent', agent);
  await registry.close();

  const rows = await Promise.all(repos.map((repo) => repo.row()));
  expect(rows).toMatchObject([
    { status: 'merged', risk: 3 },
    { status: 'merged', risk: 3 },
  ]);
  expect(rows.flatMap(({ runs }) => runs)).toHaveLength(1);
  for (const repo of repos) expect(await repo.read('package-lock.json')).toContain('dates-1.1.0.tgz');
});
