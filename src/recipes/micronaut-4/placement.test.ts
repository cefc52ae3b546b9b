import { expect, test } from 'vitest';
import { placement } from './placement.ts';

const module = (key: string, pending = true, ...uses: string[]) => ({ key, dir: key, tool: 'maven', pending, uses });
const rowsOf = (statuses: Record<string, string>) =>
  Object.entries(statuses).map(([key, status], id) => ({
    id,
    key,
    status,
    target: 'shop',
    kind: key ? 'module' : 'change',
  }));

function placed(statuses: Record<string, string>, modules: object[], atOnce = 9) {
  const rows = rowsOf(statuses);
  const all = placement(rows[0], rows, { modules, hasCopies: true }, atOnce);
  return Object.fromEntries(all.map(({ key, state, why }) => [key, state === 'held' ? why : state]));
}

test('nothing moves before the repository is prepared', () => {
  expect(placed({ '': 'review' }, [module('lib')]).lib).toMatch(/prepares the repository/);
});

test('a service waits until the default branch shows that its library has moved, whatever became of that row', () => {
  const app = module('app', true, 'lib');
  expect(placed({ '': 'merged', lib: 'skipped' }, [module('lib'), app]).app).toBe('It waits for lib to move.');
  expect(placed({ '': 'merged', lib: 'blocked' }, [module('lib', false), app])).toEqual({
    ...{ app: 'free', lib: 'dropped' },
    'clean-up': 'It waits for app to move.',
  });
});

test('only so many move at once, and one that is stuck gives up its turn', () => {
  const modules = ['a', 'b', 'c', 'd'].map((key) => module(key));
  expect(placed({ '': 'merged', a: 'review', b: 'stuck' }, modules, 2)).toMatchObject({
    c: 'free',
    d: expect.stringContaining('its turn'),
  });
});
