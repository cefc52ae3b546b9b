import semver from 'semver';
import { expect, test } from 'vitest';
import type { Installed, Need, Release } from '../../../dependencies.ts';
import { lowestSound } from './lowest-sound.ts';
import { withOverride } from './overrides.ts';
import { checkName } from './registry.ts';
import { remediesFor } from './remedies.ts';

const release = (name: string, version: string, dependencies = {}): Release => ({ name, version, dependencies });
const installed = (from: Release, ...neededBy: Need[]): Installed => ({ ...from, dirs: [], neededBy });
const RELEASES = [
  ...['1.0.0', '1.1.0', '2.0.0', '2.1.0', '2.2.0', '3.0.0'].map((version) => release('leaf', version)),
  release('parent', '1.0.0', { leaf: '^1.0.0' }),
  release('parent', '2.0.0', { leaf: '^2.0.0' }),
];
const parent = (need: Need): Installed => installed(release('parent', '1.0.0', { leaf: '^1.0.0' }), need);

function remedies(lockfile: string | undefined, soundFrom: string, ...needs: Need[]) {
  const leaf = installed(release('leaf', '1.0.0'), ...needs);
  const releases = async (name: string) => RELEASES.filter((each) => each.name === name);
  const source = { lockfile, releases, installed: async () => [leaf] };
  return remediesFor(source, '24.0.0', leaf, ({ version }) => semver.gte(version, soundFrom));
}

test('a release within the range needs only the lockfile, and without one it raises the range', async () => {
  expect(await remedies('yarn.lock', '1.1.0', { range: '^1.0.0' })).toMatchObject([
    { kind: 'lockfile', changes: [{ how: 'update', name: 'leaf' }] },
  ]);
  expect(await remedies(undefined, '1.1.0', { range: '^1.0.0' })).toMatchObject([
    { kind: 'dependency', changes: [{ how: 'move', from: '^1.0.0', to: '^1.1.0' }] },
  ]);
});

test('an exact version moves to the lowest sound one, and stays exact', async () => {
  expect(await remedies('yarn.lock', '2.1.0', { range: '1.0.0' })).toMatchObject([{ changes: [{ to: '2.1.0' }] }]);
});

test('a newer dependent comes before an override, which goes to a person when others install the package', async () => {
  const by = parent({ range: '^1.0.0', shipped: true });
  expect(await remedies('yarn.lock', '2.1.0', { range: '^1.0.0', by })).toMatchObject([
    { summary: 'Move parent to 2.0.0, to replace leaf 1.0.0' },
    { summary: 'Override leaf with ^2.1.0', finding: { needsPerson: true } },
  ]);
});

test('nothing is offered where no release is sound, or the package is not from the registry', async () => {
  expect(await remedies('yarn.lock', '9.0.0', { range: '^1.0.0', by: parent({ range: '^1.0.0' }) })).toEqual([]);
  expect(await remedies('yarn.lock', '1.1.0', { range: 'github:acme/leaf' })).toEqual([]);
});

test('a fix that was ported back is found, and a hundred releases take few looks', async () => {
  const versions = [4, 5].flatMap((major) => Array.from({ length: 50 }, (_, minor) => `${major}.${minor}.0`));
  const looked = new Set<string>();
  const found = await lowestSound(
    versions.map((version) => release('bundler', version)),
    ({ version }) => looked.add(version) && semver.satisfies(version, '^4.47 || >=5.40'),
  );
  expect(found?.version).toBe('4.47.0');
  expect(looked.size).toBeLessThan(9);
});

test("an override joins those that are there, in pnpm's workspace file and in npm's manifest", () => {
  const change = { how: 'override', name: 'leaf', to: '^2.0.0' } as const;
  const yaml = { 'package.json': '{}', 'pnpm-workspace.yaml': '# mine\noverrides:\n    other: 1\n' };
  expect(withOverride(yaml, change, { name: 'pnpm', major: 10 })).toEqual({
    'package.json': '{}',
    'pnpm-workspace.yaml': "# mine\noverrides:\n    'leaf': '^2.0.0'\n    other: 1\n",
  });
  const json = { 'package.json': '{"overrides":{"parent":"1.0.0"}}' };
  const edited = withOverride(json, { ...change, under: ['parent'] }, { name: 'npm', major: 11 });
  expect(JSON.parse(edited['package.json'])).toEqual({ overrides: { parent: { '.': '1.0.0', leaf: '^2.0.0' } } });
});

test.each(['--registry=x', '../up', 'acme/repo', 'a@b', 'a.tgz'])('%s never reaches npm as a name', (name) => {
  expect(() => checkName(name)).toThrow('names no package');
});
