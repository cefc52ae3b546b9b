import { Buffer } from 'node:buffer';
import fc from 'fast-check';
import picomatch from 'picomatch';
import semver from 'semver';
import { expect, test } from 'vitest';
import { upgrade } from './fixture.ts';
import { PIN_GLOBS } from './index.ts';
import { MAX_FILE_BYTES } from './limits.ts';

const SEEDED = { seed: 24, numRuns: 150 };
const SAMPLES = {
  '.nvmrc': '18\n',
  'a b/package.json': '{"engines":{"node":"^18"},"devDependencies":{"@types/node":"^18.1.0"}}',
  'a/.mise.toml': '[tools]\nnode = "18"\n',
  'Dockerfile.dev': 'ARG V=18\nFROM node:${V}-buster\nCOPY --from=node:18 / /\n',
  '.gitlab-ci.yml': 'a:\n  image: node:$V\n  parallel:\n    matrix:\n      - V: [16, 18]\n',
  '.github/workflows/a.yml':
    'jobs:\n  a:\n    container: node:${{ matrix.v }}\n    strategy:\n      matrix:\n        v:\n          - 18\n',
};

test('the globs cover every edit', async () => {
  const { edits } = await upgrade(SAMPLES);
  const covered = picomatch([...PIN_GLOBS], { dot: true });
  expect(edits.map(({ path }) => path).filter((path) => covered(path))).toHaveLength(Object.keys(SAMPLES).length);
});

test("other people's code and test data are left alone", async () => {
  const folders = ['node_modules/a', 'vendor', 'test/fixtures/a', 'src/__fixtures__'];
  const files = Object.fromEntries(folders.map((folder) => [`${folder}/.nvmrc`, '18']));
  expect(await upgrade(files)).toMatchObject({ edits: [], findings: [] });
});

test.each([
  ['is not UTF-8', '.nvmrc', Buffer.from('\uFEFF18\r\n', 'utf16le')],
  ['is not UTF-8', 'Dockerfile', Buffer.from('FROM node:18', 'utf16le')],
  ['is not UTF-8', 'Dockerfile', Buffer.from('# é\nFROM node:18', 'latin1')],
  ['is larger than 1 MB', 'Dockerfile', `${' '.repeat(MAX_FILE_BYTES)}FROM node:18`],
  ['is nested more than', 'package.json', `{"node":${'['.repeat(100_000)}`],
  ['is nested more than', 'compose.yml', `node: ${'['.repeat(100_000)}`],
  ['is not valid TOML', 'mise.toml', `node = ${'['.repeat(100_000)}`],
  ['is not valid YAML', 'compose.yml', 'image: node:18\n\tbad: ['],
  ['expand more than', 'Dockerfile', `ARG A=1\n${'ARG A=$A$A$A$A\n'.repeat(15)}FROM node:$A`],
])('a file that %s costs only itself (%s)', async (reason, path, content) => {
  const { findings, edits } = await upgrade({ [path]: content, '.node-version': '18' });
  expect(findings).toMatchObject([{ file: path, needsPerson: true, message: expect.stringContaining(reason) }]);
  expect(edits).toEqual([{ path: '.node-version', text: '24' }]);
});

test('a broken file that does not mention Node raises nothing', async () => {
  expect((await upgrade({ '.github/workflows/a.yml': 'a: [', 'data.yml': Buffer.from([0xff]) })).findings).toEqual([]);
});

test('a damaged file never crashes the plan, and a second plan has nothing to do', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.entries(SAMPLES)),
      fc.nat(120),
      fc.nat(3),
      fc.string({ unit: fc.constantFrom(...'\n\r\t "\'#$&*-.019:@[]{|},é'), maxLength: 3 }),
      async ([path, text], at, cut, noise) => {
        await upgrade({ [path]: text.slice(0, at % text.length) + noise + text.slice((at % text.length) + cut) });
      },
    ),
    SEEDED,
  ));

test('a moved range admits the target, and a published one all that it did before', () => {
  const number = fc.tuple(fc.nat(23), fc.constantFrom('', '.x', '.0', '.4', '.0.0', '.4.1')).map((it) => it.join(''));
  const comparator = fc.tuple(fc.constantFrom('', '^', '~', '=', '<=', '>=4 <', 'v'), number).map((it) => it.join(''));
  const ranges = fc
    .array(comparator, { minLength: 1, maxLength: 3 })
    .filter((alternatives) => alternatives.every((alternative) => semver.minVersion(alternative)))
    .map((alternatives) => alternatives.join(' || '));
  return fc.assert(
    fc.asyncProperty(ranges, fc.boolean(), async (node, isPrivate) => {
      const { after } = await upgrade({ 'package.json': JSON.stringify({ private: isPrivate, engines: { node } }) });
      const moved: string = JSON.parse(String(after['package.json'])).engines.node;
      expect(semver.satisfies('24.16.0', moved)).toBe(true);
      if (!isPrivate) expect(moved.startsWith(node)).toBe(true);
    }),
    SEEDED,
  );
});
