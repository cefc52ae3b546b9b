import { describe, expect, test } from 'vitest';
import { boardsOn, ENGINES, MIGRATION, stagePicking } from './fixture.ts';
import { Orders } from './orders.ts';

const STAGES = [stagePicking({ status: 'queued' })];
const inHours = (hours: number): Date => new Date(Date.now() + hours * 3600_000);

describe.each(ENGINES)('the queue of a board on %s', (engine) => {
  const open = boardsOn(engine);

  async function sleepers(...times: Date[]) {
    const bench = await open();
    for (const [index, time] of times.entries()) {
      const id = await bench.add(`/${index + 1}`);
      await bench.db.updateTable('rows').set({ wake_at: time.toISOString() }).where('id', '=', id).execute();
    }
    return bench;
  }

  test('rows whose time has come take their place by priority, and not by that time', async () => {
    const { board, add } = await sleepers(inHours(1), inHours(-1), inHours(-2));
    await add('/awake');
    const queue = board.queue({ migration: MIGRATION }, STAGES);
    const claims = [await queue.claim(), await queue.claim(), await queue.claim(), await queue.claim()];
    expect(claims.map((claim) => claim?.row.target)).toEqual(['/2', '/3', '/awake', undefined]);
  });

  test("a run waits for its own rows, though another's wake first", async () => {
    const times = [inHours(1), inHours(2)];
    const { board } = await sleepers(...times);
    const wakeOf = (...origins: string[]) => board.queue({ migration: MIGRATION, origins }, STAGES).nextWake();
    expect([await wakeOf('/1', '/2'), await wakeOf('/2'), await wakeOf('/3')]).toEqual([...times, undefined]);
  });

  test('a worker that has read the orders sees the next one', async () => {
    const { db, board } = await open();
    const worker = new Orders(db);
    for (const terms of ['merge', 'do not merge']) {
      await board.orders.give({ migration: MIGRATION, origins: ['/a'] }, terms, () => false);
      expect(await worker.standing()).toEqual([{ migration: MIGRATION, terms }]);
    }
    await board.orders.withdraw({ migration: MIGRATION, origins: ['/a'] }, 'other');
    expect(await worker.standing()).toEqual([]);
  });
});
