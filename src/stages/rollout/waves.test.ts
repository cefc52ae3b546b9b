import { expect, test } from 'vitest';
import { Tally } from './tally.ts';
import { earlierWave, waveBySize } from './waves.ts';

const rowsOf = (...cells) => cells.map((own, index) => ({ id: index + 1, key: '', kind: 'change', ...own }));
const next = { status: 'verified', wave: 2 };
const waits = (habits, ...first) => {
  const rows = rowsOf(next, ...first.map((own) => ({ wave: 1, pr: { landed: {} }, ...own })));
  return earlierWave(habits, rows[0], new Tally(rows));
};

test('waves fill from the lowest risk, in whatever order the rows ask, around one that a person has placed', () => {
  for (const order of [
    [0, 1, 2, 3],
    [3, 2, 1, 0],
  ]) {
    const rows = rowsOf(...[3, 1, 2, 1].map((risk) => ({ risk, status: 'verified' })), { risk: 5, wave: 1 });
    for (const index of order) rows[index].wave = waveBySize(rows[index], new Tally(rows), [2, 2]);
    expect(rows.map(({ wave }) => wave)).toEqual([3, 1, 2, 2, 1]);
  }
});

test('a wave waits for the one before, and not for its slowest reviewer', () => {
  expect(waits({}, { status: 'merged' }, { status: 'open' })).toBe('It waits for wave 1: #3.');
  expect(waits({}, { status: 'merged' }, { status: 'review' })).toBeUndefined();
  expect(waits({}, { status: 'stuck' }, { status: 'review' })).toMatch(/until a row of wave 1 has landed well/);
});

test('with a watch, only a healthy merge has landed well', () => {
  const habits = { watch: { minutes: 1 } };
  expect(waits(habits, { status: 'merged' })).toBe('It waits for wave 1: #2.');
  expect(waits(habits, { status: 'merged', health: 'unknown' })).toMatch(/landed well/);
  expect(waits(habits, { status: 'merged', health: 'healthy' })).toBeUndefined();
});

test.for([{ status: 'closed' }, { status: 'reverted' }, { status: 'merged', revertOrder: {} }])(
  'a canary that is %j opens no wave',
  (canary) => {
    expect(waits({}, canary)).toMatch(/landed well/);
  },
);

test('a merge does not wait for a row that needs its place', () => {
  const rows = rowsOf({ status: 'green', wave: 2 }, { status: 'merged', wave: 1 }, { status: 'verified', wave: 1 });
  expect(earlierWave({}, rows[0], new Tally(rows))).toBe('It waits for wave 1: #3.');
  expect(earlierWave({ rollout: { maxOpen: 1 } }, rows[0], new Tally(rows))).toBeUndefined();
  expect(earlierWave({ rollout: { maxOpen: 1 } }, rows[0], new Tally([rows[0], rows[2]]))).toBeUndefined();
});

test('a wave that a person has set comes first if it is 0, and last if it is no number', () => {
  const rows = rowsOf(...[0, 1, 'last'].map((wave) => ({ status: 'verified', wave })));
  expect(rows.map((row) => earlierWave({}, row, new Tally(rows)))).toEqual([
    undefined,
    ...Array(2).fill('It waits for wave 0: #1.'),
  ]);
});
