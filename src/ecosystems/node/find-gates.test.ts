import { expect, test } from 'vitest';
import type { Gate } from '../ecosystem.ts';
import { findGates } from './find-gates.ts';
import type { Member } from './packages/manifest.ts';
import type { Scripts } from './script-parts.ts';

function member(dir: string, scripts: Scripts, dependencies: Record<string, string> = {}): Member {
  const empty = { devDependencies: {}, optionalDependencies: {}, peerDependencies: {}, engines: {}, volta: {} };
  return { dir, manifest: { ...empty, bin: {}, pnpm: {}, workspaces: [], name: dir, scripts, dependencies } };
}

const gatesOf = (scripts: Scripts, ...workspaces: Member[]): Gate[] =>
  findGates(member('.', scripts), workspaces, { name: 'npm', runsHooks: true });

test('each kind of gate is found under its usual names, in the order in which they must run', () => {
  const scripts = { start: 'node .', 'test:unit': 'jest', lint: 'xo', 'type-check': 'tsc', compile: 'babel src' };
  expect(gatesOf({ ...scripts, deploy: 'ship' }).map(({ kind, command }) => `${kind}: ${command}`)).toEqual([
    'build: npm run compile',
    'typecheck: npm run type-check',
    'lint: npm run lint',
    'test: npm run test:unit',
    'boot: npm run start',
  ]);
});

test.each(['echo "Error: no test specified" && exit 1', 'echo', "echo 'a; b'; exit 0", 'true', ':', '', ' '])(
  'the test script `%s` is no gate',
  (script) => {
    expect(gatesOf({ test: script })).toEqual([]);
  },
);

test.each([
  'echo start && mocha',
  'echo start\nmocha',
  'echo "$(mocha)"',
  'echo 1 | node test.js',
  'truest',
  'echo-test',
])('the test script %j is a gate', (script) => {
  expect(gatesOf({ test: script })).toMatchObject([{ kind: 'test' }]);
});

test('a script that prints a long banner first is still found', () => {
  expect(gatesOf({ build: `${'echo step  && '.repeat(60)}cd app; tsc` })).toMatchObject([{ kind: 'build' }]);
});

test('a script whose work is all in its hook is a gate, and a hook with no script is none', () => {
  expect(gatesOf({ prebuild: 'tsc', build: 'echo built', pretest: 'eslint .' })).toMatchObject([{ kind: 'build' }]);
});

test('a test script that also builds, lints and audits has a part for each, with a name of its own', () => {
  const [gate] = gatesOf({
    pretest: 'rimraf dist && npx prettier --write .',
    test: 'cross-env CI=1 mocha unit && mocha e2e && tsd',
    posttest: "npx npm@'>= 10.2' audit --production && npm audit",
  });
  expect(gate?.parts?.map(({ name, kind }) => `${name} is ${kind}`).slice(0, 5)).toEqual([
    'test: rimraf is build',
    'test: prettier is lint',
    'test: mocha is test',
    'test: mocha 2 is test',
    'test: tsd is typecheck',
  ]);
  expect(gate?.parts?.map(({ online }) => online)).toEqual([false, false, false, false, false, true, true]);
});

test('a change to a script that a gate calls shows in the gate', () => {
  const scriptWith = (unit: string): string | undefined => gatesOf({ test: 'npm run unit', unit })[0]?.script;
  expect(scriptWith('mocha')).not.toBe(scriptWith('mocha --grep easy'));
});

test('a single command, or a start script, is not split', () => {
  const gates = gatesOf({ test: 'mocha', start: 'tsc && node .' });
  expect(gates.map(({ parts }) => parts)).toEqual([undefined, undefined]);
});

test("workspace packages stand in for the root's missing scripts, those that others need first", () => {
  const scripts = { build: 'tsc', lint: 'xo' };
  const gates = gatesOf({ lint: 'xo' }, member('app', scripts, { lib: '*' }), member('lib', scripts));
  expect(gates.map(({ name, dir }) => `${name} in ${dir}`)).toEqual([
    'build (lib) in lib',
    'build (app) in app',
    'lint in .',
  ]);
});

test('packages that need each other get one gate each', () => {
  const scripts = { test: 'jest' };
  expect(gatesOf({}, member('a', scripts, { b: '*' }), member('b', scripts, { a: '*' }))).toHaveLength(2);
});
