import { expect, test } from 'vitest';
import { exposes } from './rule.ts';

test.for([
  [undefined, true],
  [{ './lib/a': './lib/a.js' }, true],
  [{ './*': './*.js' }, true],
  [{ './': './' }, false],
  [{ './*.js': './*.js' }, false],
  ['./index.js', false],
])('%j exposes ./lib/a: %s', ([exports, expected]) => {
  expect(exposes(exports, './lib/a')).toBe(expected);
});
