import { expect, test } from 'vitest';
import { parseManifest } from '../manifest.ts';
import { churn } from './churn.ts';
import { readLockGraph } from './graph.ts';
import { dropNewAddresses, hostsIn, restoreAddresses } from './hosts.ts';

const yarnLock = (blocks: Record<string, [version: string, needs?: string]>): string =>
  Object.entries(blocks)
    .map(
      ([range, [version, needs]]) =>
        `"${range}":\n  version "${version}"\n${needs ? `  dependencies:\n    ${needs} "*"\n` : ''}`,
    )
    .join('\n');

test('churn is what moved without being asked to', () => {
  const before = yarnLock({ 'a@^1': ['1.0.0'], 'b@^1': ['1.0.0'], 'dropped@^1': ['1.0.0'] });
  const after = yarnLock({ 'a@^2': ['2.0.0', 'of-a'], 'of-a@*': ['1.0.0'], 'b@^1': ['1.5.0'] });
  const manifest = parseManifest(Buffer.from('{ "dependencies": { "a": "^2", "b": "^1" } }'), 'package.json');
  const [old, now] = [readLockGraph('yarn.lock', before), readLockGraph('yarn.lock', after)];
  expect(churn(old, now, [{ dir: '.', manifest }])).toEqual(['b']);
});

test('a new package takes the usual host, unless its scope has a registry of its own', () => {
  const original = '  resolved "https://usual.test/a/-/a-1.0.0.tgz#1"\n';
  const refreshed = ['a/-/a-1.0.0', '@types/b/-/b-1.0.0', '@acme/c/-/c-1.0.0']
    .map((path) => `  resolved "https://mine.test/npm/${path}.tgz#1"\n`)
    .join('');
  const restored = restoreAddresses(original, refreshed, (path) => !path.startsWith('@acme/'));
  expect(restored).toContain(`${original}  resolved "https://usual.test/@types/b/-/b-1.0.0.tgz#1"`);
  expect(hostsIn(restored)).toEqual(['usual.test', 'mine.test']);
});

test('a lockfile that records no addresses gains none', () => {
  const address = 'https://mine.test/a/-/a-1.0.0.tgz';
  expect(dropNewAddresses('', `resolution: {integrity: x, tarball: ${address}}`)).toBe('resolution: {integrity: x}');
  expect(dropNewAddresses('', `"a@npm:1.0.0::__archiveUrl=${encodeURIComponent(address)}"`)).toBe('"a@npm:1.0.0"');
});
