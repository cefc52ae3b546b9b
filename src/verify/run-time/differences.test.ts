import fc from 'fast-check';
import { expect, test } from 'vitest';
import { differences } from './differences.ts';

const answer = (body: unknown, headers = {}, status = 200) => ({
  ...{ status, headers },
  body: typeof body === 'string' ? body : JSON.stringify(body),
});
const between = (first: unknown, second: unknown, now: unknown, ignore?: string[]) =>
  differences([answer(first), answer(second)], answer(now), ignore).map(({ text }) => text);

test.each([
  ['a value', { a: 1 }, { a: 2 }, 'body.a was 1, and is now 2'],
  ['a lost field', { a: [] }, {}, 'body.a was [], and is now absent'],
  ['a new field', {}, { a: null }, 'body.a was absent, and is now null'],
  ['a type', { a: 1 }, { a: '1' }, 'body.a was 1, and is now "1"'],
  ['an order', [1, 1, 2], [1, 2, 1], 'body.1 was 1, and is now 2'],
  ['a length', { a: [1] }, { a: [1, 1] }, 'body.a was [1], and is now [1,1]'],
  [
    'a digit past what a double holds',
    '{"id":9007199254740993}',
    '{"id":9007199254740992}',
    'body.id was 9007199254740993, and is now 9007199254740992',
  ],
  ['a scale', '{"price":1.50}', '{"price":1.5}', 'body.price was 1.50, and is now 1.5'],
  ['a line of text', 'one\ntwo', 'one\n2', 'body.1 was "two", and is now "2"'],
  ['text that became JSON', 'ok', '"ok"', 'body was the text "ok", and is now "ok"'],
])('it sees %s', (_, old, now, expected) => {
  expect(between(old, old, now)).toContain(expected);
});

test.each([
  ['a number for a string', '2026-01-02T03:04:05Z', '2026-01-02T03:04:09.120Z', 1767323045.5],
  ['milliseconds for seconds', 1767323045.5, 1767323049.25, 1767323051000],
  ['an offset for Z', '2026-01-02T03:04:05Z', '2026-01-02T03:04:09.1Z', '2026-01-02T03:04:11+00:00'],
  ['a space for T', '2026-01-02T03:04:05', '2026-01-02T03:04:09', '2026-01-02 03:04:11'],
  ['words around an id', 'order 7f3a is paid', 'order 99c1 is paid', 'order 0b2e is open'],
  ['a new word', 'a1 accepted', 'b2 accepted', 'c3 not accepted'],
  [
    'swapped values',
    '<r id="a1"><net>10</net><tax>2</tax>',
    '<r id="b2"><net>10</net><tax>2</tax>',
    '<r id="c3"><net>2</net><tax>10</tax>',
  ],
  ['a lost id', 'a1', 'b2', ''],
  ['another kind of item', [], [{ a: 1 }], [{ b: null }]],
  ['an empty list', [1], [2, 3], []],
])('in a value that is never the same twice, it sees %s', (_, first, second, now) => {
  expect(between({ at: first }, { at: second }, { at: now })).toHaveLength(1);
});

test.each([
  ['a time', '2026-01-02T03:04:05.123Z', '2026-01-02T03:04:09Z', '2026-01-03T00:00:00.000001Z'],
  ['a clock', 1767323045500, 1767323049250, 1767409451000],
  ['an id', '1b9d6bcd-bbfd-4b2d', '6ec0bd7f-11c0-43da', '00000000-1234-4111'],
  ['a count', 3, 900, 12],
  ['a shuffled list', ['a', 'b', 'c'], ['a', 'c', 'b'], ['c', 'b', 'a']],
])('it leaves out %s that differs between the old runs', (_, first, second, now) => {
  expect(between({ at: first }, { at: second }, { at: now })).toEqual([]);
});

test('a shuffled list must still have the same items', () => {
  expect(between(['a', 'b'], ['b', 'a'], ['b', 'c'])).not.toEqual([]);
});

test('a status must be one that the old build gave, and a new one is told with the whole body', () => {
  const olds = [answer({ a: 1 }, {}, 201), answer({ a: 1 }, {}, 409)];
  expect(differences(olds, answer({ a: 1 }, {}, 409))).toEqual([]);
  expect(differences(olds, answer({ b: 1, c: 2 }, {}, 500)).map(({ text }) => text)).toEqual([
    'status was 201, and is now 500',
    'body was {"a":1}, and is now {"b":1,"c":2}',
  ]);
});

test('a cookie keeps its attributes, and the headers of the connection do not count', () => {
  const olds = ['a1', 'b2'].map((id) => answer('', { 'set-cookie': `id=${id}; HttpOnly`, connection: 'keep-alive' }));
  expect(differences(olds, answer('', { 'set-cookie': 'id=c3; HttpOnly' }))).toEqual([]);
  expect(differences(olds, answer('', { 'set-cookie': 'id=c3' }))).toHaveLength(1);
});

test('only what is named is ignored', () => {
  const [old, now] = [1, 2].map((n) => ({ items: [{ id: n, idle: n }], deep: { a: { id: n } } }));
  expect(between(old, old, now, ['body.items.*.id', 'body.deep'])).toEqual(['body.items.0.idle was 1, and is now 2']);
  expect(between({ id: 1, a: { id: 1 } }, { id: 1, a: { id: 1 } }, { id: 2, a: { id: 2 } }, ['body.**.id'])).toEqual(
    [],
  );
  expect(differences([answer('', { etag: 'a' })], answer('', { etag: 'b' }), ['headers.ETag'])).toEqual([]);
});

test('a part can be ignored in the answers of one status alone', () => {
  const found = (status: number) => differences([answer('', {}, status)], answer({ a: 1 }, {}, status), ['401:body']);
  expect([found(401), found(200)]).toMatchObject([[], [{ text: 'body was empty, and is now {"a":1}' }]]);
});

test('JSON that nests very deeply is compared as text', () => {
  const deep = (leaf: number) => `${'['.repeat(50_000)}${leaf}${']'.repeat(50_000)}`;
  expect(between(deep(1), deep(1), deep(2))).toHaveLength(1);
});

test('against steady answers, there is a difference just when the JSON differs, however it is laid out', () => {
  const canonical = (value: unknown) =>
    JSON.stringify(value, (_, part) =>
      part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort()) : part,
    );
  const small = fc.jsonValue({ maxDepth: 3 });
  fc.assert(
    fc.property(small, small, (old, now) => {
      const text = JSON.stringify(old);
      expect(between(text, text, JSON.stringify(old, null, 2))).toEqual([]);
      expect(between(text, text, JSON.stringify(now)).length > 0).toBe(canonical(old) !== canonical(now));
    }),
    { seed: 4, numRuns: 300 },
  );
});
