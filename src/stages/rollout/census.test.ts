import { expect, test, vi } from 'vitest';
import { boardsOn, MIGRATION } from '../../board/fixture.ts';
import { Census } from './census.ts';

const open = boardsOn('sqlite');
const statusesIn = async (census: Census): Promise<string[]> => (await census.rows()).map(({ status }) => status);

test('a census follows its migration, and reads only the rows that have changed', async () => {
  const { board, add } = await open();
  const [, changed] = [await add('/a'), await add('/b')];
  const census = new Census(board, MIGRATION);
  await census.rows();
  const list = vi.spyOn(board, 'list');
  await board.command(changed, 'skip', 'ada');
  await add('/c');
  await board.addRow('other', { target: '/a' }, 'run');
  const expected = ['queued', 'skipped', 'queued'];
  expect(await Promise.all([statusesIn(census), statusesIn(census)])).toEqual([expected, expected]);
  expect(list.mock.settledResults.flatMap(({ value }) => value.map(({ row }) => row.target))).toEqual(['/b', '/c']);
});

test('a read that fails loses no change', async () => {
  const { board, add } = await open();
  const [id, census] = [await add('/a'), new Census(board, MIGRATION)];
  await census.rows();
  await board.command(id, 'skip', 'ada');
  vi.spyOn(board, 'list').mockRejectedValueOnce(new Error('away'));
  await expect(census.rows()).rejects.toThrow('away');
  expect(await statusesIn(census)).toEqual(['skipped']);
});
