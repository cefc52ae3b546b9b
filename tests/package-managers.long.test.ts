import { existsSync } from 'node:fs';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { CommandResult } from '../src/model/command.ts';
import {
  type Files,
  type Registry,
  type Release,
  realPrograms,
  startRegistry,
  thisNode,
  type User,
  userWith,
  writeFiles,
} from './support/registry.ts';

const TOKEN = 'token-of-the-user';
const RELEASES: Release[] = [
  { name: 'tiny', version: '1.0.0' },
  { name: 'tiny', version: '1.1.0', published: '2023-01-01' },
  { name: 'typings', version: '1.0.0' },
  { name: 'typings', version: '2.0.0' },
  { name: '@types/node', version: '16.0.0' },
  { name: '@types/node', version: '24.0.0', dependencies: { typings: '^1.0.0' }, published: '2025-01-01' },
  { name: 'builds', version: '1.0.0', scripts: { postinstall: `echo "module.exports = 'built'" > index.js` } },
  { name: 'addon', version: '1.0.0', files: { 'binding.gyp': '{}' } },
];

let root: string;
let mirror: Registry;
let open: Registry;
let user: User;
const login = ({ url }: Registry): string => `${url.replace('http:', '')}:_authToken`;
const succeeds = ({ exitCode, output }: CommandResult): void => expect(exitCode, output).toBe(0);

beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), 'drover-packages-'));
  [mirror, open] = await Promise.all([startRegistry(RELEASES, TOKEN), startRegistry(RELEASES)]);
  const npmrc = `registry=${mirror.url}\n${login(mirror)}=\${NPM_TOKEN}\nnodedir=/elsewhere\nfetch-retries=0\n`;
  user = await userWith(root, { '.npmrc': npmrc }, { NPM_TOKEN: TOKEN });
  const real = realPrograms();
  const managers = { npm: '6', pnpm: '9', yarn: '1', '@yarnpkg/cli-dist': '4.13' };
  await Promise.all(Object.entries(managers).map(([name, range]) => real.obtain(name, range, thisNode)));
});

afterAll(async () => {
  mirror.close();
  open.close();
  await rm(root, { recursive: true, force: true });
});

describe.concurrent.each([
  { label: 'npm', name: 'npm', lockfile: 'package-lock.json', pin: undefined, host: 'npm' },
  { label: 'pnpm', name: 'pnpm', lockfile: 'pnpm-lock.yaml', pin: 'pnpm@9', host: 'npm' },
  { label: 'Yarn 1', name: 'yarn', lockfile: 'yarn.lock', pin: 'yarn@1', host: 'yarn' },
  { label: 'modern Yarn', name: 'yarn', lockfile: 'yarn.lock', pin: 'yarn@4.13', host: 'yarn' },
] as const)('$label', ({ name, lockfile, pin, host }) => {
  const workspace = (types: string, packageManager?: string): Files => ({
    'package.json': {
      name: 'root',
      private: true,
      packageManager,
      workspaces: ['packages/*'],
      scripts: { postinstall: 'echo root >> order.log', test: `node -p "require('builds') + require('tiny')"` },
      dependencies: { builds: '^1.0.0', tiny: '^1.0.0' },
      devDependencies: { '@types/node': types },
    },
    'packages/a/package.json': { name: 'a', version: '1.0.0', scripts: { postinstall: 'echo a >> ../../order.log' } },
    ...(name === 'pnpm' && { 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n' }),
    '.npmrc': `${login(mirror)}=\${NPM_TOKEN}\ncache=./stolen\n`,
  });

  test('installs a workspace through a private mirror, then refreshes its lockfile', async () => {
    const first = await user.open(workspace('^16.0.0', pin));
    succeeds(await first.packages.download());
    const generated = Buffer.from((await first.packages.generatedLock()) ?? []).toString();
    const publicHost = await realPrograms().defaultRegistry(host, thisNode);
    const lock = generated.replaceAll(mirror.url, publicHost).replaceAll('\n', '\r\n');

    const { packages, site, run, read, changes } = await user.open({ ...workspace('^16.0.0'), [lockfile]: lock });
    expect(packages).toMatchObject({ name, lockfile, version: first.packages.version });
    expect(await packages.workspaces()).toEqual(['packages/a']);
    succeeds(await packages.download());
    expect(await changes()).toEqual([]);

    succeeds(await packages.runInstallScripts());
    expect((await read('order.log')).trim().split('\n').sort()).toEqual(['a', 'root']);
    expect((await run(`${name} run test`)).output).toContain('built1.1.0');
    const cached = `find ${user.cacheDir}/packages -type f`;
    const hardLinks = 'find . -type f -links +1';
    expect((await run(`grep -rs ${TOKEN} . ../scratch; ${cached} 2>/dev/null; ${hardLinks}`)).output).toBe('');
    expect(JSON.stringify(packages.shell)).not.toMatch(new RegExp(`${TOKEN}|elsewhere|127\\.0`));

    await writeFiles(site.dir, workspace('^24.0.0'));
    expect(await packages.refreshLockfile()).toEqual([]);
    expect(await changes()).toEqual(['order.log', lockfile, 'package.json'].sort());
    const refreshed = await read(lockfile);
    expect(refreshed).toMatch(/typings/);
    expect(refreshed).not.toMatch(/127\.0\.0\.1|[^\r]\n/);

    const override = { name: 'typings', to: '^2.0.0', under: ['@types/node'] };
    expect(await packages.dependencies.change([{ how: 'override', ...override }])).toEqual([]);
    expect(await read(lockfile)).toMatch(/typings(-|@|@npm:)2\.0\.0/);
  });
});

describe.concurrent('without a lockfile', () => {
  test('what npm 6 resolved for a date carries over to a newer npm and a moved range', async () => {
    const before = new Date('2021-01-01');
    const manifest = (types: string): object => ({ dependencies: { tiny: '^1.0.0', '@types/node': types } });
    const old = await user.open({ 'package.json': { ...manifest('^16'), volta: { npm: '6' } } });
    succeeds(await old.packages.download({ before }));
    expect(old.packages.version).toMatch(/^6\./);
    expect(await old.changes()).toEqual([]);

    const moved = await user.open({ 'package.json': manifest('^24') });
    succeeds(await moved.packages.download({ before, carriedLock: await old.packages.generatedLock() }));
    const { output } = await moved.run(`node -p "require('tiny') + ' ' + require('@types/node')"`);
    expect(output).toBe('1.0.0 24.0.0\n');
  });

  test('a project with nothing to install starts no process', async () => {
    const { packages } = await user.open({ 'package.json': '\uFEFF{ "scripts": { "test": "true" } }' });
    expect(await packages.download()).toEqual({ exitCode: 0, output: '', durationMs: 0 });
    expect(await packages.runInstallScripts()).toEqual({ exitCode: 0, output: '', durationMs: 0 });
  });

  test('a repository with no manifest still has Node, and npx gives up at once', async () => {
    const { run } = await user.open({ 'README.md': '' });
    const { output } = await run('node --version && npx --yes tiny');
    expect(output).toContain(thisNode.version);
    expect(output).toContain('ENOTCACHED');
  });

  test('a download is repeated after a connection reset, and addons are noticed', async () => {
    const flaky = await startRegistry(RELEASES);
    flaky.resets = 1;
    const other = await userWith(root, {}, { npm_config_registry: flaky.url, npm_config_fetch_retries: '0' });
    const { packages } = await other.open({ 'package.json': { dependencies: { addon: '1' } } });
    succeeds(await packages.download().finally(flaky.close));
    expect(await packages.nativeAddons()).toEqual(['addon']);
    expect(await packages.nativeAddons({ built: true })).toEqual([]);
  });
});

describe.concurrent("a repository's own settings and code", () => {
  test("pointing the registry elsewhere does not take the user's token along", async () => {
    const other = await userWith(
      root,
      { '.npmrc': `registry=${mirror.url}\n_authToken=${TOKEN}` },
      { NPM_TOKEN: TOKEN },
    );
    const { packages } = await other.open({
      'package.json': { dependencies: { tiny: '1' }, packageManager: 'npm@6' },
      '.npmrc': `registry=${open.url}\nalways-auth=true\n${login(open)}=\${NPM_TOKEN}\nonload-script=./hook.js\n`,
      'hook.js': 'process.exit(1)',
    });
    succeeds(await packages.download());
    expect(open.requests.length).toBeGreaterThan(0);
    expect(JSON.stringify(open.requests)).not.toContain(TOKEN);
  });

  test('a granted variable reaches the registry that the project names', async () => {
    const other = await userWith(root, { '.npmrc': `registry=${open.url}` });
    const { packages } = await other.open({
      'package.json': { dependencies: { '@types/node': '16' } },
      '.npmrc': `@types:registry=${mirror.url}\n${login(mirror)}=\${READ_TOKEN}\n`,
    });
    succeeds(await packages.download({ grant: { READ_TOKEN: TOKEN } }));
  });

  const report = (cacheDir: string): string => `
    const cached = require('child_process').execSync('find ${cacheDir}/packages -mindepth 2 2>/dev/null || true');
    require('fs').writeFileSync(__dirname + '/seen.json', JSON.stringify({ env: process.env, cached: cached.length }));`;
  const expectBlind = (seen: string): void => {
    expect(seen).not.toContain(TOKEN);
    expect(JSON.parse(seen).cached).toBe(0);
  };
  const withSecret = (): Promise<User> =>
    userWith(root, { '.npmrc': `registry=${open.url}\n${login(mirror)}=${TOKEN}` });

  test('a git dependency is built without the shared cache or a token', async () => {
    const other = await withSecret();
    const { packages, site, run, read } = await other.open({
      'package.json': {},
      'source/package.json': { name: 'cloned', version: '1.0.0', scripts: { prepare: 'node report.js' } },
      'source/report.js': report(other.cacheDir),
    });
    succeeds(
      await run(
        'cp -r source /tmp && cd /tmp/source && git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm a',
      ),
    );
    const manifest = { dependencies: { cloned: 'git+file:///tmp/source' }, scripts: { postinstall: 'touch ran' } };
    await writeFiles(site.dir, { 'package.json': manifest });
    succeeds(await packages.download());
    expectBlind(await read('node_modules/cloned/seen.json'));
    expect(existsSync(join(site.dir, 'ran'))).toBe(false);
  });

  test('a pnpm hook runs without the shared cache or a token', async () => {
    const other = await withSecret();
    const { packages, read } = await other.open({
      'package.json': { packageManager: 'pnpm@9', dependencies: { builds: '1' } },
      '.pnpmfile.cjs': `${report(other.cacheDir)} module.exports = {};`,
    });
    succeeds(await packages.download());
    expectBlind(await read('seen.json'));
    expect(await read('node_modules/builds/index.js')).not.toContain('built');
    expect(await readdir(other.cacheDir)).not.toContain('packages');
  });

  test("a Yarn plugin runs without the shared cache or a token, under the project's linker", async () => {
    const other = await withSecret();
    const { packages, read } = await other.open({
      'package.json': { packageManager: 'yarn@4.13', dependencies: { tiny: '1' } },
      '.yarnrc.yml': 'nodeLinker: node-modules\nplugins:\n  - path: plugin.cjs\n',
      'plugin.cjs': `${report(other.cacheDir)} module.exports = { name: 'own', factory: () => ({}) };`,
    });
    succeeds(await packages.download());
    expectBlind(await read('seen.json'));
    expect(await read('node_modules/tiny/index.js')).toContain('1.1.0');
  });

  test("a lockfile that names another host does not get the user's token sent there", async () => {
    const { packages } = await user.open({
      'package.json': { dependencies: { tiny: '1' } },
      'yarn.lock': `tiny@1:\n  version "1.0.0"\n  resolved "${open.url}tiny/-/tiny-1.0.0.tgz"\n`,
      '.npmrc': `always-auth=true\n${login(open)}=bait\n`,
    });
    succeeds(await packages.download());
    expect(JSON.stringify(open.requests)).not.toContain(TOKEN);
  });

  test('a checked-in Yarn runs scripts, and never the download', async () => {
    const { packages, run } = await user.open({
      'package.json': { packageManager: 'yarn@1', dependencies: { tiny: '1' } },
      '.yarnrc': 'yarn-path "./own-yarn.js"\n',
      'own-yarn.js': "console.log('checked in'); process.exit(3);",
    });
    succeeds(await packages.download());
    expect((await run('yarn test')).output).toContain('checked in');
  });

  test('a Node that the project installs for itself is refused', async () => {
    const { packages } = await user.open({
      'package.json': { dependencies: { runtime: 'file:runtime' } },
      'runtime/package.json': { name: 'runtime', version: '1.0.0', bin: { node: 'node.js' } },
      'runtime/node.js': '',
    });
    await expect(packages.download()).rejects.toMatchObject({ code: 'bundled-node' });
  });
});

describe.concurrent('choosing a manager', () => {
  test.each([
    ['is not valid JSON', '{ "name": }'],
    ['is not UTF-8', Buffer.from('{}', 'utf16le')],
    ['does not hold a JSON object', '[]'],
  ])('a manifest that %s is named as the cause', async (cause, content) => {
    const message = expect.stringContaining(`package.json ${cause}`);
    await expect(user.open({ 'package.json': content })).rejects.toMatchObject({ code: 'broken-manifest', message });
  });

  test('a manager given by its address is refused', async () => {
    const opening = user.open({ 'package.json': { packageManager: `yarn@${open.url}yarn.tgz` } });
    await expect(opening).rejects.toMatchObject({ code: 'package-manager-unsupported' });
  });

  test('of two lockfiles, the one that CI installs from wins, and the other is reported once stale', async () => {
    const lock = { lockfileVersion: 1, requires: true, dependencies: { tiny: { version: '1.0.0' } } };
    const { packages, read } = await user.open({
      'package.json': { dependencies: { tiny: '^1.1.0' } },
      'package-lock.json': JSON.stringify(lock, null, '\t'),
      'yarn.lock': 'tiny@^1.0.0:\n  version "1.0.0"\n',
      '.travis.yml': 'install: npm ci\n',
    });
    expect(packages.lockfile).toBe('package-lock.json');
    expect(await packages.refreshLockfile()).toMatchObject([{ code: 'lockfile-stale', file: 'yarn.lock', risk: 3 }]);
    const refreshed = await read('package-lock.json');
    expect(refreshed).toMatch(/^\t"lockfileVersion": 1,.*"1\.1\.0".*\}$/ms);
    expect(refreshed).not.toContain('resolved');
  });
});
