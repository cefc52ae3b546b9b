import { beforeAll, describe, expect, test } from 'vitest';
import { expectOnlyAddRan, library } from './runners/library.ts';
import { installRunners, observedRun } from './runners/observed-run.ts';

beforeAll(installRunners, 300_000);

const crashes = `throw new Error('broken at load');`;
const killsItself = `process.kill(process.pid, 'SIGKILL')`;
// Vitest reports on a timer, so during a slow hook it sends a verdict that is not final.
const slowCleanUp = 'afterEach(() => new Promise((done) => setTimeout(done, 150)));';
const suite = `
  describe('sums', () => {
    it('adds', () => { add(1, 2); });
    it('adds', () => {});
    it('breaks', () => { throw new Error('wrong total'); });
    it.skip('waits', () => {});
  });`;
const suiteIn = (file: string) => ({
  [`${file} > sums > adds`]: 'passed',
  [`${file} > sums > adds #2`]: 'passed',
  [`${file} > sums > breaks`]: 'failed',
  [`${file} > sums > waits`]: 'skipped',
});

describe.concurrent('node:test', () => {
  const files = {
    'lib.js': library.cjs,
    'test/a.mjs': `import { describe, it } from 'node:test'; import { add } from '../lib.js'; ${suite}`,
  };

  test('a file that crashes at load fails, and one without tests is no test', async () => {
    const run = await observedRun('node --test', { ...files, 'test/crash.js': crashes, 'test/empty.js': '' });
    expect(run.statuses).toEqual({ ...suiteIn('test/a.mjs'), 'test/crash.js': 'failed' });
    expect(run.runners).toEqual(['node:test']);
    expect(run.messageOf('test/a.mjs > sums > breaks')).toContain('wrong total');
    expect(run.messageOf('test/crash.js')).toContain('broken at load');
    expectOnlyAddRan(run, 'lib.js');
  });

  test('a file run by itself gives the same ids', async () => {
    expect((await observedRun('node test/a.mjs', files)).statuses).toEqual(suiteIn('test/a.mjs'));
  });

  test('a kill keeps earlier results, and fails the test that was running', async () => {
    const run = await observedRun('node a.js', {
      'a.js': `const test = require('node:test'); test('first', () => {}); test('hangs', () => ${killsItself});`,
    });
    expect(run.statuses).toEqual({ 'a.js > first': 'passed', 'a.js > hangs': 'failed' });
  });

  test('an expected failure is no pass', async () => {
    const run = await observedRun('node a.js', {
      'a.js': `require('node:test')('known', { expectFailure: true }, () => { throw new Error(); });`,
    });
    // A Node without the option ignores it.
    expect(run.statuses['a.js > known']).toMatch(/^(skipped|failed)$/);
  });

  test('a runner that a test starts is not reported', async () => {
    const run = await observedRun('node outer.js', {
      'outer.js': `require('node:test')('spawns', () => { require('child_process').spawnSync('node', ['inner.js']); });`,
      'inner.js': `require('tape')('subject', (t) => { t.fail(); t.end(); });`,
    });
    expect(run.statuses).toEqual({ 'outer.js > spawns': 'passed' });
  });
});

describe.concurrent('Jest', () => {
  const files = {
    'package.json': '{ "jest": { "testEnvironment": "node" } }',
    'lib.js': library.cjs,
    'a.test.js': `const { add } = require('./lib'); ${suite}`,
    'crash.test.js': crashes,
  };

  test.for(['jest -i', 'jest -w 2 --coverage'])('%s', async (script) => {
    const run = await observedRun(script, files);
    expect(run.statuses).toEqual({ ...suiteIn('a.test.js'), 'crash.test.js': 'failed' });
    expect(run.messageOf('crash.test.js')).toContain('broken at load');
    expectOnlyAddRan(run, 'lib.js');
  });
});

describe.concurrent('Vitest', () => {
  test.for(['forks', 'threads'])('in %s', async (pool) => {
    const run = await observedRun('vitest run', {
      'vitest.config.mjs': `export default { cacheDir: '.cache', test: { pool: '${pool}' } };`,
      'lib.ts': library.ts,
      'a.test.ts': `import { afterEach, describe, it } from 'vitest'; import { add } from './lib'; ${suite} ${slowCleanUp}
        it.fails('is known to fail', () => { throw new Error(); });`,
      'crash.test.ts': crashes,
    });
    expect(run.statuses).toEqual({
      ...suiteIn('a.test.ts'),
      'a.test.ts > is known to fail': 'skipped',
      'crash.test.ts': 'failed',
    });
    expect(run.messageOf('a.test.ts > sums > breaks')).toContain('wrong total');
    expectOnlyAddRan(run, 'lib.ts');
  });
});

describe.concurrent('Mocha', () => {
  test.for(['mocha --retries 1', 'mocha --parallel --jobs 2'])('%s', async (script) => {
    const run = await observedRun(`${script} >/dev/null`, {
      'lib.js': library.cjs,
      'test/a.js': `const { add } = require('../lib'); ${suite}`,
      'test/hook.js': `describe('db', () => { before(() => { throw new Error('no db'); }); it('reads', () => {}); });`,
    });
    expect(run.statuses).toEqual({
      ...suiteIn('test/a.js'),
      'test/hook.js > db > "before all" hook for "reads"': 'failed',
    });
    expectOnlyAddRan(run, 'lib.js');
  });

  test('a crash at load is a failure that says why', async () => {
    const run = await observedRun('mocha', { 'test/a.js': crashes });
    expect(run.tests).toEqual([{ id: '(mocha)', status: 'failed', message: expect.stringContaining('broken at') }]);
  });

  test('a Mocha that a test runs in its own process is not reported', async () => {
    const run = await observedRun('mocha', {
      'subject.js': `it('inner', () => { throw new Error(); });`,
      'test/a.js': `it('outer', (done) => { new (require('mocha'))().addFile('subject.js').run(() => done()); });`,
    });
    expect(run.statuses).toEqual({ 'test/a.js > outer': 'passed' });
  });
});

test.concurrent.for([
  ['mocha --retries 1 a.test.js', ''],
  ['mocha --retries 1 --parallel --jobs 2 a.test.js', ''],
  ['jest -i', 'jest.retryTimes(1);'],
  ['vitest run --globals --retry 1 --no-cache', ''],
] as const)('a pass on a retry of its own is marked: %s', async ([script, setting]) => {
  const run = await observedRun(script, {
    'a.test.js': `${setting} ${slowCleanUp} let tries = 0;
      it('holds', () => {});
      it('wavers', () => { if (++tries === 1) throw new Error(); });`,
  });
  expect(run.tests).toEqual([
    { id: 'a.test.js > holds', status: 'passed' },
    { id: 'a.test.js > wavers', status: 'passed', retried: true },
  ]);
});

describe.concurrent('AVA', () => {
  test('tests, skips and a crash at load', async () => {
    const run = await observedRun('ava', {
      'lib.js': library.cjs,
      'test/a.js': `const test = require('ava'); const { add } = require('../lib');
        test('adds', (t) => t.is(add(1, 2), 3));
        test('breaks', (t) => t.is('left', 'right'));
        test.skip('waits', () => {});`,
      'test/crash.js': crashes,
    });
    expect(run.statuses).toEqual({
      'test/a.js > adds': 'passed',
      'test/a.js > breaks': 'failed',
      'test/a.js > waits': 'skipped',
      'test/crash.js': 'failed',
    });
    expect(run.messageOf('test/a.js > breaks')).toContain('right');
    expectOnlyAddRan(run, 'lib.js');
  });
});

describe.concurrent('tap and tape', () => {
  const filesFor = (runner: string) => ({
    'lib.js': library.cjs,
    'a.js': `const { test } = require('${runner}'); const { add } = require('./lib');
      test('sums', (t) => { t.test('adds', (t) => { t.equal(add(1, 2), 3); t.end(); }); t.end(); });
      test('breaks', (t) => { t.equal('left', 'right'); t.fail('again'); t.end(); });
      test('waits', { skip: true }, (t) => t.end());`,
  });
  const expected = {
    'a.js > sums': 'passed',
    'a.js > sums > adds': 'passed',
    'a.js > breaks': 'failed',
    'a.js > breaks > failed assertion 2': 'failed',
    'a.js > waits': 'skipped',
  };

  test.for([
    ['tap', 'tap a.js'],
    ['tap', 'node a.js'],
    ['tape', 'tape a.js | tap-spec'],
  ] as const)('%s by `%s`', async ([runner, script]) => {
    const run = await observedRun(script, filesFor(runner));
    expect(run.statuses).toEqual(expected);
    expect(run.runners).toEqual([runner]);
    expect(run.messageOf('a.js > breaks')).toContain('right');
    expectOnlyAddRan(run, 'lib.js');
  });

  const script = 'NODE_OPTIONS=--no-warnings node a.js';
  const setsOptions = { ...filesFor('tape'), 'package.json': JSON.stringify({ scripts: { test: script } }) };

  test('a command that sets NODE_OPTIONS keeps the probe', async () => {
    expect((await observedRun(script, setsOptions)).statuses).toEqual(expected);
  });

  test('without the probe, TAP in the output and V8 dumps are read', async () => {
    const run = await observedRun(script, setsOptions, { shim: false });
    expect(run.statuses).toMatchObject({ adds: 'passed', breaks: 'failed' });
    expectOnlyAddRan(run, 'lib.js');
  });

  test('a test added by another is reported, and a harness under test is not', async () => {
    const run = await observedRun('node a.js', {
      'a.js': `const test = require('tape');
        test('outer', (t) => {
          test('late', (t) => t.end());
          const harness = test.createHarness();
          harness.createStream().on('end', t.end).resume();
          harness('subject', (t) => { t.fail(); t.end(); });
        });`,
    });
    expect(run.statuses).toEqual({ 'a.js > outer': 'passed', 'a.js > late': 'passed' });
  });
});

describe.concurrent('a whole command', () => {
  const passes = `require('tape')('works', (t) => { t.pass(); t.end(); });`;

  test('every runner and package is reported, though a script sets NODE_OPTIONS', async () => {
    const run = await observedRun(
      'npm test',
      {
        'package.json': JSON.stringify({
          scripts: { test: 'cd one && node test.js && cd ../two && NODE_OPTIONS=--no-warnings mocha' },
        }),
        'one/test.js': passes,
        'two/test.js': `it('works', () => require('assert').ok(process.env.NODE_OPTIONS.includes('--no-warnings')));`,
      },
      { shim: false },
    );
    expect(run.statuses).toEqual({ 'one/test.js > works': 'passed', 'two/test.js > works': 'passed' });
    expect(run.runners).toEqual(['mocha', 'tape']);
  });

  test('JUnit XML counts when the run wrote it, and not when it repeats a runner', async () => {
    const run = await observedRun('cp old.txt new.xml && mocha -R xunit > mocha.xml', {
      'old.txt': '<testsuite name="s"><testcase name="a &amp; b"><failure message="why"/></testcase></testsuite>',
      'committed.xml': '<testsuite name="s"><testcase name="stale"/></testsuite>',
      'test.js': `describe('suite', () => { it('works', () => {}); });`,
    });
    expect(run.statuses).toEqual({ 'test.js > suite > works': 'passed', 's > a & b': 'failed' });
  });

  test('a plain script has coverage and no results', async () => {
    const run = await observedRun('node test.js', {
      'lib.js': library.cjs,
      'test.js': `require('./lib').add(1, 2); console.log('ok all good');`,
    });
    expect(run).toMatchObject({ runners: [], tests: [], executed: { 'test.js': 1 } });
  });

  test('the probe leaves globals, listeners, output and exit status alone', async () => {
    const run = await observedRun('node test.js; echo $?; NODE_OPTIONS= node test.js; echo $?', {
      'test.js': `console.log(Object.getOwnPropertyNames(global).join(), Object.keys(process).join(),
        process.eventNames().join()); process.exitCode = 7;`,
    });
    const lines = run.output.split('\n');
    expect(lines.slice(0, 2)).toEqual([lines[2], '7']);
  });
});
