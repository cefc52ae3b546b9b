import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { boardsOn, ENGINES, MIGRATION } from '../../board/fixture.ts';
import { secretsIn } from '../../integrations/secrets.ts';
import { STATUSES } from '../../model/row.ts';
import { burnUp, forecast } from './burn-up.ts';
import { Catalogue } from './catalogue.ts';
import { SORT_KEYS } from './query.ts';
import { SortedList } from './sorted-list.ts';

const FILTERS = [
  {},
  { status: ['stuck', 'merged'] },
  { risk: [0, 2] },
  { owner: ['@A'] },
  { search: 'repo-1' },
  { cause: 'odd: one' },
] as const;
const HOUR = 3600_000;

const stateOf = (catalogue) => ({
  views: FILTERS.flatMap((filter) =>
    SORT_KEYS.slice(0, filter === FILTERS[0] ? undefined : 4).map((sort) =>
      catalogue.matching(filter, sort).map(({ since, ...entry }) => entry),
    ),
  ),
  tallies: [catalogue.tally(), catalogue.tally(MIGRATION)].map((tally) => ({
    ...tally,
    addedAt: tally.addedAt.items,
    finishedAt: tally.finishedAt.items,
  })),
});

describe.each(ENGINES)('a catalogue of a board on %s', (engine) => {
  const newBench = boardsOn(engine);

  test('that has followed any changes equals one that is made afresh', async () => {
    const { board, add, write } = await newBench();
    const open = () => Catalogue.open(board, secretsIn({}, []));
    const following = await open();
    const change = fc.record({
      ...{ repository: fc.nat(14), status: fc.constantFrom(...STATUSES), risk: fc.constantFrom(null, 1, 2, 5) },
      ...{ signature: fc.constantFrom('one', 'two'), costUsd: fc.constantFrom(null, 0.1, 0.7) },
      owners: fc.option(fc.subarray(['@a', 'A', 'b']), { freq: 2 }),
    });
    for (const batch of fc.sample(fc.array(change, { minLength: 1, maxLength: 6 }), { seed: 6, numRuns: 25 })) {
      for (const { repository, signature, owners, ...cells } of batch) {
        const id = await add(`/code/repo-${repository}`);
        await write(id, { ...cells, reason: { code: 'odd', message: 'Odd.', signature } } as never);
        if (owners) await board.set(id, 'owners', owners, 'ada');
      }
      await following.refresh();
      expect(stateOf(following)).toEqual(stateOf(await open()));
    }
    expect(following.matching({ owner: ['a'] }).length).toBeGreaterThan(0);
  });
});

function times(rows, finishedAtHours) {
  const sorted = (items) => new SortedList<number>((a, b) => a - b, items);
  return { addedAt: sorted(Array(rows).fill(0)), finishedAt: sorted(finishedAtHours.map((hour) => hour * HOUR)) };
}

test('the forecast follows the recent pace, recedes in a stall, and needs some rows to go by', () => {
  const hourly = Array.from({ length: 20 }, (_, hour) => 101 + hour);
  const finishAt = (now) => Date.parse(forecast(times(30, hourly), now * HOUR).at) / HOUR;
  expect([finishAt(120), finishAt(130)]).toEqual([130, 150]);
  expect([
    forecast(times(30, [1, 2]), 3 * HOUR),
    forecast(times(20, hourly), 121 * HOUR),
    forecast(times(30, hourly), 1e5 * HOUR),
  ]).toEqual([null, null, null]);
});

test('the burn-up runs until now, or until the last row finished', () => {
  const ends = (rows) => burnUp(times(rows, [1, 2]), 10 * HOUR).at(-1);
  expect(ends(3)).toEqual({ at: new Date(10 * HOUR).toISOString(), total: 3, finished: 2 });
  expect(ends(2)).toEqual({ at: new Date(2 * HOUR).toISOString(), total: 2, finished: 2 });
  expect(burnUp(times(0, []), 0)).toEqual([]);
});
