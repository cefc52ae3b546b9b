import { expect, test } from 'vitest';
import { measureEyesight } from './eyesight.ts';
import { gate, passing, plain, ran } from './fixture.ts';
import type { GateRun } from './gate-run.ts';

const source = [
  { path: 'big.js', size: 300 },
  { path: 'small.js', size: 100 },
];
const executed = { 'big.js': 1, 'small.js': 1, 'test.js': 1 };

test('coverage weighs each file by its size, and a file that never loads counts against it', () => {
  const run = gate('test', ran(passing(2), { executed: { 'small.js': 1, 'test.js': 1 } }));
  expect(measureEyesight([run], source)).toMatchObject({ basis: 'tests', testsPassed: 2, coverage: 0.25 });
});

test('several test gates add up, and count no file twice', () => {
  const runs = [{ 'big.js': 0.5 }, { 'big.js': 0.5, 'small.js': 0.5 }].map((shares) =>
    gate('test', ran(passing(1), { executed: { 'small.js': 0, ...shares } })),
  );
  expect(measureEyesight(runs, source)).toMatchObject({ testsPassed: 2, coverage: 0.5 });
});

test('a suite that cannot reach its database adds nothing to what the others see', () => {
  const unit = gate('test', ran(passing(1), { executed: { 'small.js': 1 } }));
  const integration = gate('test', ran({ connects: 'failed' }, { executed }));
  expect(measureEyesight([unit, integration], source).coverage).toBe(0.25);
});

test('a plain assert script is judged by its output, and the summary says so', () => {
  expect(measureEyesight([gate('test', plain({ executed }))], source)).toMatchObject({
    ...{ basis: 'output', coverage: 1 },
    summary: expect.stringContaining('output, exit status and coverage'),
  });
});

test.each<[string, GateRun[]]>([
  ['there is no test gate', [gate('build', plain({ executed })), gate('boot', ran({ listens: 'passed' }))]],
  ['the script only prints', [gate('test', plain({ output: 'All tests passed' }))]],
  ['the runner finds no test', [gate('test', ran({}, { executed }))]],
  ['every test is skipped', [gate('test', ran({ a: 'skipped' }, { executed }))]],
  ['every test fails', [gate('test', ran({ a: 'failed' }, { executed }))]],
  ['a plain script fails', [gate('test', plain({ exitCode: 1, executed }))]],
  ['the tests touch no source', [gate('test', ran(passing(50), { executed: { 'test.js': 1 } }))]],
  ['the script only loads the source', [gate('test', plain({ executed: { 'big.js': 1 } }))]],
])('there is no eyesight when %s', (_, runs) => {
  expect(measureEyesight(runs, source)).toMatchObject({ basis: 'none', coverage: 0 });
});

test('a repository with no source has eyesight only when its own files ran', () => {
  expect(measureEyesight([gate('test', ran(passing(1), { executed: { 'test.js': 1 } }))], []).basis).toBe('tests');
  expect(measureEyesight([gate('test', plain())], []).basis).toBe('none');
});
