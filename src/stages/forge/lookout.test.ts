import { expect, test } from 'vitest';
import { Lookout } from './lookout.ts';

test('a look is shared, until another process has pushed the row', async () => {
  const looks = [{}, { head: 'abc', pull: { number: 1, state: 'open' } }];
  const lookout = new Lookout({ of: () => ({ forge: { inspect: async () => looks.shift() } }) }, 60_000);
  const row = { id: 1, migration: 'm', key: '', status: 'verified' };
  expect([await lookout.look(row), await lookout.look(row)]).toEqual([{}, {}]);
  expect(await lookout.look({ ...row, status: 'open', head: 'abc', pr: { number: 1 } })).toMatchObject({ head: 'abc' });
});
