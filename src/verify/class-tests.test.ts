import { expect, test } from 'vitest';
import type { TestClass } from '../model/evidence.ts';
import type { TestStatus } from '../model/tests.ts';
import { classTests } from './class-tests.ts';
import { plain, type Results, ran } from './fixture.ts';

function classes(before: Results[], after: Results[]): Record<string, TestClass> {
  const [was = [], is = []] = [before, after].map((side) => side.map((results) => ran(results)));
  return Object.fromEntries(classTests(was, is).map((each) => [each.id, each.class]));
}

test.each<[string, string, TestClass | undefined]>([
  ['passed', 'passed', 'passes'],
  ['absent', 'passed', 'passes'],
  ['skipped', 'passed', 'passes'],
  ['failed failed', 'failed failed', 'already-failing'],
  ['failed failed', 'passed', 'fixed'],
  ['passed', 'failed failed', 'regressed'],
  ['passed passed', 'failed passed', 'regressed'],
  ['passed passed', 'absent passed', 'regressed'],
  ['failed passed', 'failed failed', 'regressed'],
  ['absent', 'failed', 'regressed'],
  ['skipped', 'failed', 'regressed'],
  ['passed', 'absent', 'vanished'],
  ['failed', 'absent', 'vanished'],
  ['passed', 'skipped', 'newly-skipped'],
  ['failed', 'skipped', 'newly-skipped'],
  ['failed passed', 'passed', 'flaky'],
  ['failed passed', 'failed passed', 'flaky'],
  ['failed failed', 'failed passed', 'flaky'],
  ['skipped', 'skipped', undefined],
])('a test that was "%s" and is now "%s" is classed %s', (before, after, expected) => {
  const attempts = (history: string): Results[] =>
    history.split(' ').map((status) => ({ it: status === 'absent' ? undefined : (status as TestStatus) }));
  expect(classes(attempts(before), attempts(after)).it).toBe(expected);
});

test('a file that crashed at load is fixed once its tests pass', () => {
  expect(classes([{ 'a.js': 'failed' }], [{ 'a.js > adds': 'passed' }])).toEqual({
    'a.js': 'fixed',
    'a.js > adds': 'passes',
  });
});

test.each(['failed', 'skipped'] as const)('a failing test is not fixed by giving way to a %s one', (status) => {
  expect(classes([{ 'a.js > adds': 'failed' }], [{ 'a.js': status }])['a.js > adds']).toBe('vanished');
});

test('a new test does not make up for one that was always there', () => {
  expect(classes([{ old: 'passed' }, { old: 'passed' }], [{ new: 'passed' }]).old).toBe('vanished');
});

test('names that differ on every run are compared by their number', () => {
  const before: Results[] = [
    { steady: 'passed', 'at 10:01': 'passed' },
    { steady: 'passed', 'at 10:02': 'passed' },
  ];
  expect(Object.values(classes(before, [{ steady: 'passed', 'at 10:03': 'passed' }]))).toEqual(['passes', 'passes']);
  expect(Object.values(classes(before, [{ steady: 'passed' }]))).toContain('vanished');
});

test('a regressed test carries the message of its failure', () => {
  const after = plain({ exitCode: 1, tests: [{ id: 'adds', status: 'failed', message: '1 is not 2' }] });
  expect(classTests([ran({ adds: 'passed' })], [after])).toEqual([
    { id: 'adds', class: 'regressed', message: '1 is not 2' },
  ]);
});
