import { expect, test } from 'vitest';
import { gate, plain, ran } from './fixture.ts';
import { failingLinesOf, summarize } from './gate-run.ts';

test('errors are counted by kind, through colours', () => {
  const output = '\u001b[31mTypeError\u001b[0m [ERR_INVALID_ARG_TYPE]\nerror TS2345\nerror TS2345';
  expect(plain({ exitCode: 1, output }).errors).toEqual({ TypeError: 1, ERR_INVALID_ARG_TYPE: 1, TS2345: 2 });
});

test('the failing lines are those around the first real error, without noise', () => {
  const passes = '  ✓ throws a TypeError\n'.repeat(40);
  const lines = failingLinesOf(`> mocha\n${passes}RangeError: too big\n    at run (node:internal/main:1)\n${passes}`);
  expect(lines[3]).toBe('RangeError: too big');
  expect(lines.join('\n')).not.toContain('node:internal');
});

test('output that names no error shows its end, in short lines', () => {
  const lines = failingLinesOf(`${'working\n'.repeat(100)}${'x'.repeat(100_000)}`);
  expect(lines).toHaveLength(14);
  expect(lines.at(-1)).toBe('x'.repeat(300));
});

test('a gate that passed on a retry is flaky, and shows the attempt that failed', () => {
  const run = gate('test', ran({ a: 'failed', b: 'skipped' }), ran({ a: 'passed', b: 'skipped' }));
  expect(summarize(run)).toMatchObject({ result: 'flaky', exitCode: 1, tests: { passed: 0, failed: 1, skipped: 1 } });
});

test('a failing test fails its gate whatever the exit status', () => {
  expect(summarize(gate('test', ran({ a: 'failed' }, { exitCode: 0 }))).result).toBe('failed');
});
