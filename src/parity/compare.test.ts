import { expect, test } from 'vitest';
import { assertParity, compare } from './compare.ts';

const make = (code) => new Function(`'use strict'; return ${code}`)();
const differences = async (before, after, options?) =>
  (await compare(make(before), make(after), { runs: 60, ...options })).differences;

test.for([
  ['a result', '(a, b) => a + b', '(a, b) => b + a'],
  ['undefined and null', '() => {}', '() => null'],
  ['undefined and a missing key', '() => ({ a: undefined })', '() => ({})'],
  ['the order of keys', '() => ({ a: 1, b: 2 })', '() => ({ b: 2, a: 1 })'],
  ['the sign of zero', '() => 0', '() => -0'],
  ['the class of an error', "() => { throw new TypeError('no') }", "() => { throw new RangeError('no') }"],
  ['the words of an error', "() => { throw new Error('no') }", "() => { throw new Error('never') }"],
  ['throwing and rejecting', "() => { throw new Error('no') }", "async () => { throw new Error('no') }"],
  ['a rejection', "async () => { throw 'a' }", "async () => { throw 'b' }"],
  ['a value and its promise', '() => 1', 'async () => 1'],
  ['a change to an argument', '(list) => [...list].sort().length', '(list) => list.sort().length'],
  ['an argument and its copy', '(a) => a', '(a) => (Array.isArray(a) ? [...a] : a)'],
  ['what a callback is given', '(call) => void call(1)', '(call) => void call(1, 2)'],
  ['a curried function', '(a) => (b) => a - b', '(a) => (b) => b - a'],
  ['a method', 'class A { add(n) { this.n = n } }', 'class A { add(n) { this.n = n + 1 } }'],
  ['a generator', 'function* () { yield 1; yield 2 }', 'function* () { yield 1; yield 3 }'],
  ['a function within an object', '({ inner: { f: () => 1 } })', '({ inner: { f: () => 2 } })'],
  ['a constant', '({ MAX: new Set([1]) })', '({ MAX: new Set([2]) })'],
  ['a missing export', '({ a: undefined })', '({})'],
])('it tells apart %s', async ([, before, after]) => {
  expect(await differences(before, after)).toHaveLength(1);
  expect([...(await differences(before, before)), ...(await differences(after, after))]).toEqual([]);
});

test("chance, the time of day and the names in an engine's message make no difference", async () => {
  const [random, date] = [Math.random, Date];
  expect(
    await differences(
      '(a) => [Math.random(), new Date(), Date.now(), a()]',
      '(b) => [Math.random(), new Date(), Date.now(), b()]',
    ),
  ).toEqual([]);
  expect([Math.random, Date]).toEqual([random, date]);
});

test('a call that never ends is stopped, and differs from one that does', async () => {
  const endless = '() => { for (;;); }';
  expect(await compare(make(endless), make(endless), { timeoutMs: 5 })).toEqual({
    calls: 0,
    differences: [],
    unfinished: [''],
  });
  await expect(assertParity(make(endless), make(endless), { timeoutMs: 5 })).rejects.toThrow('finished no call');
  expect(await differences('() => 1', endless, { timeoutMs: 5 })).toMatchObject([{ after: 'does not finish' }]);
});

test('hints and given inputs reach what chance would not, and a seed gives the same calls', async () => {
  const pair = ["(mode) => mode === 'turbo'", '(mode) => false'] as const;
  expect(await differences(...pair)).toEqual([]);
  expect(await differences(...pair, { hints: { strings: ['turbo'] } })).toMatchObject([
    { input: expect.stringContaining('"turbo"') },
  ]);
  await expect(assertParity(...(pair.map(make) as [unknown, unknown]), { inputs: () => [['turbo']] })).rejects.toThrow(
    'The function("turbo")\n  before: returns true\n  after:  returns false',
  );
  const first = (seed) => differences('(a) => 1', '(a) => 2', { seed });
  expect(await first(3)).toEqual(await first(3));
  expect(await first(3)).not.toEqual(await first(4));
});
