import { expect, test } from 'vitest';
import { rungsOf } from './rungs.ts';

test.each([
  ['', undefined, ''],
  ['a', undefined, 'aaa'],
  ['az', undefined, 'azz'],
  ['abz', undefined, 'abz'],
  ['abcz', undefined, 'abz'],
  ['az', 0, ''],
  ['az', 1, 'a'],
  ['az', 2, 'az'],
  ['abz', 6, 'aabbzz'],
])('the agents %j with %s attempts take them as %j', (agents, attempts, rungs) => {
  expect(rungsOf([...agents], attempts).join('')).toBe(rungs);
});
