import { expect, test } from 'vitest';
import { WriteRefused } from './claim.ts';
import { boardsOn, MIGRATION, stagePicking } from './fixture.ts';

const newBench = boardsOn('postgres');
const POST = { worker: 'ada', terms: 'merge', hash: 'one' };

async function ordered() {
  const { board, db, add } = await newBench();
  await board.register({ name: MIGRATION, source: {}, hash: 'one' });
  const ids = [await add('/a'), await add('/b')];
  const order = (terms: string, ...origins: string[]) =>
    board.orders.give({ migration: MIGRATION, origins }, terms, () => false);
  await order('merge', '/a', '/b');
  return {
    board,
    db,
    ids,
    order,
    queue: board.queue({ migration: MIGRATION }, [stagePicking({ status: 'queued' })], POST),
  };
}

test('a stage stops once a later run names its row, though its order stands for others', async () => {
  const { order, queue } = await ordered();
  const [a, b] = [await queue.claim(), await queue.claim()];
  await order('do not merge', '/a');
  await expect(a.vouch()).rejects.toThrow(WriteRefused);
  await expect(a.write({ action: 'write', patch: { status: 'merged' } })).rejects.toThrow(WriteRefused);
  await b.vouch();
});

test('no row is given out for a definition that has changed', async () => {
  const { board, queue } = await ordered();
  await board.register({ name: MIGRATION, source: {}, hash: 'two' });
  expect(await queue.claim()).toBeUndefined();
});

test('a row that a command has reserved is left to it', async () => {
  const { board, ids, queue } = await ordered();
  await board.reserving(ids, async () => expect(await queue.claim()).toBeUndefined());
  expect(await queue.claim()).toBeDefined();
});

test('work that has lost its named lease writes no record and no note', async () => {
  const { board, db, ids } = await ordered();
  await board.withLease('news', async () => {
    await board.setRecord(MIGRATION, 'told', 1);
    await db.deleteFrom('leases').execute();
    await expect(board.setRecord(MIGRATION, 'told', 2)).rejects.toThrow('was lost');
    await expect(board.notebook(ids[0]).write('fact:told', 2)).rejects.toThrow('was lost');
  });
  expect(await board.record(MIGRATION, 'told')).toBe(1);
});
