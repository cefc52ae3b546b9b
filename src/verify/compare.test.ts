import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { GateComparison, GateKind } from '../model/evidence.ts';
import { compareGates, doubtsAbout, isRegression } from './compare.ts';
import { gate, passing, plain, ran } from './fixture.ts';
import type { GateRun, Observed } from './gate-run.ts';

function compared(kind: GateKind, before: Observed[], after: Observed[]): GateComparison {
  const [, comparison] = compareGates(
    [gate('install'), gate(kind, ...before)],
    [gate('install'), gate(kind, ...after)],
  );
  if (!comparison) throw new Error('The gate was not compared.');
  return comparison;
}

const failing = (output: string, exitCode = 1): Observed => plain({ exitCode, output });
const verdicts = (before: GateRun[], after: GateRun[]): Record<string, string> =>
  Object.fromEntries(compareGates(before, after).map(({ name, verdict }) => [name, verdict]));

describe('with results test by test', () => {
  const [green, red] = [ran({ adds: 'passed' }), ran({ adds: 'failed' })];

  test.each([
    ['no result', failing('TypeError: util.isDate is not a function')],
    ['one failure of the file', ran({ 'test/index.js': 'failed' })],
  ])('289 pass and 1 fails before, and a crash at load with %s after, is a regression', (_, crash) => {
    const comparison = compared('test', [ran({ ...passing(289), dns: 'failed' })], [crash]);
    expect(comparison).toMatchObject({ verdict: 'regressed', before: { exitCode: 1 }, after: { exitCode: 1 } });
    expect(comparison.counts.vanished).toBe(290);
    expect(comparison.tests.length).toBeLessThan(30);
  });

  test('one failure before and another after is a regression, though the counts agree', () => {
    const [before, after] = [ran({ a: 'failed', b: 'passed' }), ran({ a: 'passed', b: 'failed' })];
    expect(compared('test', [before], [after])).toMatchObject({ verdict: 'regressed', cause: 'has 1 regressed test' });
  });

  test('steady before and passing only on a retry after is a regression', () => {
    const { verdict, cause } = compared('test', [green, green, green], [red, green]);
    expect([verdict, cause]).toEqual(['regressed', 'has 1 regressed test, and passed only on a retry']);
  });

  test("a pass on the runner's own retry is a regression, unless the test needed one before", () => {
    const retried = plain({ runners: ['jest'], tests: [{ id: 'adds', status: 'passed', retried: true }] });
    expect(compared('test', [green], [retried])).toMatchObject({
      cause: 'has 1 regressed test, and passed only on a retry',
      tests: [{ id: 'adds', message: expect.stringContaining('the runner tried it again') }],
    });
    expect(compared('test', [green, retried], [retried]).verdict).toBe('flaky');
    expect(compared('test', [retried], [green]).verdict).toBe('flaky');
  });

  test('unsteady on both sides is flaky, failing on both is already failing, and neither regresses', () => {
    const comparisons = [compared('test', [red, green], [red, green]), compared('test', [red, red], [red, red])];
    expect(comparisons.map(({ verdict }) => verdict)).toEqual(['flaky', 'already-failing']);
    expect(comparisons.some(isRegression)).toBe(false);
  });

  test('a failure hidden behind `|| true` is a regression', () => {
    expect(compared('test', [green], [ran({ adds: 'failed' }, { exitCode: 0 })]).verdict).toBe('regressed');
  });

  test('a crash after the last test has passed is a regression', () => {
    expect(compared('test', [green], [ran({ adds: 'passed' }, { exitCode: 139 })]).verdict).toBe('regressed');
  });

  test('a runner that ends well without running its tests is a regression', () => {
    expect(compared('test', [green], [plain()]).cause).toBe('has 1 vanished test');
  });

  test.each(['timeout', 'idle', 'output', 'memory'] as const)(
    'reaching the %s limit is a regression, even of a gate that already failed',
    (endedBy) => {
      expect(compared('test', [red], [ran({ adds: 'failed' }, { exitCode: 137, endedBy })]).verdict).toBe('regressed');
      expect(compared('lint', [failing('')], [plain({ exitCode: 137, endedBy })]).verdict).toBe('regressed');
    },
  );
});

describe('with output, exit status and coverage only', () => {
  const lines = (count: number): string => 'ok\n'.repeat(count);
  const whole = plain({ output: lines(100), executed: { 'index.js': 0.9, 'test.js': 1 } });

  test('the same run on both sides passes', () => {
    expect(compared('test', [whole], [whole])).toMatchObject({ verdict: 'passes', after: { runners: [] } });
  });

  test('a script that ends well but early is a regression, by its coverage or by its output', () => {
    const early = { ...whole, executed: { 'index.js': 0.3, 'test.js': 0.2 } };
    expect(compared('test', [whole], [early]).cause).toMatch(/executes much less/);
    expect(compared('test', [whole], [{ ...whole, outputLines: 10 }]).cause).toMatch(/prints much less/);
  });

  test('a script that failed at its end and now fails at its start is a regression', () => {
    const failingAt = (share: number): Observed => plain({ exitCode: 1, executed: { 'index.js': share } });
    expect(compared('test', [failingAt(0.9)], [failingAt(0.1)]).verdict).toBe('regressed');
  });

  test.each<[GateKind, Observed, Observed]>([
    ['test', failing('AssertionError: 1 == 2'), failing('TypeError: x is not a function')],
    ['typecheck', failing('error TS2345'), failing('error TS2345\nerror TS2345')],
    ['lint', failing('1:1 Missing semicolon'), failing('Error: No such module: http_parser')],
    ['lint', failing('1:1 Missing semicolon'), failing('Segmentation fault', 139)],
    ['lint', failing('1:1 Missing semicolon'), failing('sh: 1: eslint: not found', 127)],
    [
      'boot',
      ran({}, { runners: ['boot'], exitCode: 1, output: 'Error: connect ECONNREFUSED' }),
      ran({}, { runners: ['boot'], exitCode: 1, output: 'TypeError: util.isDate is not a function' }),
    ],
  ])('a %s gate that already failed regresses when it fails in a new way (%#)', (kind, before, after) => {
    expect(compared(kind, [before], [before]).verdict).toBe('already-failing');
    expect(compared(kind, [before], [after]).cause).toMatch(/^fails in a new way/);
  });

  test("a service that cannot reach its database fails in the old way, whatever Node's words for that", () => {
    const [before, after] = [failing('Error: connect ECONNREFUSED'), failing('AggregateError [ECONNREFUSED]:')];
    expect(compared('boot', [before], [after]).verdict).toBe('already-failing');
  });

  test('a small loss in one file, or a change to the gate itself, raises a doubt', () => {
    const less = { ...whole, executed: { 'index.js': 0.7, 'test.js': 1 } };
    const before = [gate('test', whole)];
    expect(doubtsAbout(before, before)).toEqual([]);
    expect(doubtsAbout(before, [gate('test', less)])).toMatchObject([{ file: 'index.js', risk: 3 }]);
    expect(doubtsAbout(before, [{ ...gate('test', whole), script: 'true' }])).toMatchObject([
      { code: 'gate-changed', risk: 3 },
    ]);
  });
});

describe('across gates', () => {
  const [install, tests] = [gate('install'), gate('test', ran(passing(3)))];

  test('passing tests do not excuse a broken build', () => {
    const after = [install, gate('build', failing('ERR_OSSL_EVP_UNSUPPORTED')), tests];
    expect(verdicts([install, gate('build'), tests], after)).toMatchObject({ build: 'regressed', test: 'passes' });
  });

  test('a gate that is gone, or new and failing, is a regression', () => {
    const comparisons = compareGates([install, tests], [install, gate('lint', failing(''))]);
    expect(comparisons.filter(isRegression).map(({ name }) => name)).toEqual(['test', 'lint']);
  });

  test('an install that leaves nothing to run is the one cause, even where its scripts failed before', () => {
    const broken = gate('install', failing('gyp failed'));
    expect(verdicts([install, tests], [broken])).toEqual({ install: 'regressed' });
    expect(verdicts([broken, tests], [broken])).toEqual({ install: 'regressed' });
  });
});

describe('for any results', () => {
  const seeded = { seed: 2024, numRuns: 300 };
  const status = fc.constantFrom('passed' as const, 'failed' as const, 'skipped' as const, undefined);
  const attempt = fc.record({
    results: fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd'), status),
    exitCode: fc.constantFrom(0, 1),
  });
  const side = fc.array(attempt, { minLength: 1, maxLength: 3 });

  test('a test that always passed, and ever fails, skips or vanishes, makes its gate regress', () => {
    const loss = status.filter((each) => each !== 'passed');
    const property = fc.property(side, side, loss, fc.nat(), (before, after, lost, when) => {
      const was = before.map(({ results, exitCode }) => ran({ ...results, steady: 'passed' }, { exitCode }));
      const is = after.map(({ results, exitCode }, index) =>
        ran({ ...results, steady: index === when % after.length ? lost : 'passed' }, { exitCode }),
      );
      expect(compared('test', was, is).verdict).toBe('regressed');
    });
    fc.assert(property, seeded);
  });

  test('a gate never regresses against itself', () => {
    const property = fc.property(attempt, ({ results, exitCode }) => {
      const same = [ran(results, { exitCode })];
      expect(isRegression(compared('test', same, same))).toBe(false);
    });
    fc.assert(property, seeded);
  });
});
