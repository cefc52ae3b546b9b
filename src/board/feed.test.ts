import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { boardsOn, ENGINES } from './fixture.ts';
import { appendEvent } from './write-row.ts';

describe.each(ENGINES)('the feed of a board on %s', (engine) => {
  const newBench = boardsOn(engine);

  test('names each row that changed once, and none from before it was opened', async () => {
    const { board, add } = await newBench();
    const [a] = [await add('/a'), await add('/b')];
    const feed = await board.feed();
    expect(await feed.changed()).toEqual([]);
    await board.set(a, 'note', 'one', 'ada');
    await board.set(a, 'note', 'two', 'ada');
    const c = await add('/c');
    expect([await feed.changed(), await feed.changed()]).toEqual([[a, c], []]);
  });

  test('tells when a row was added, when it came to its status, and whether a person steered it', async () => {
    const { board, add, write } = await newBench();
    const [a, b] = [await add('/a'), await add('/b')];
    await write(a, { status: 'merged' });
    await board.set(a, 'note', '{"from":"a trap"}', 'ada');
    const [added, moved, noted] = (await board.events(a)).map(({ at }) => at);
    const histories = await board.histories([a, b]);
    expect(histories.get(a)).toEqual({ addedAt: added, movedAt: moved, changedAt: noted, steered: false });
    expect(histories.get(b)).toMatchObject({ steered: false });

    await board.set(a, 'team', 'too late to matter', 'ada');
    await board.set(b, 'team', 'payments', 'ada');
    await write(b, { status: 'merged' });
    expect([...(await board.histories([a, b])).values()].map(({ steered }) => steered)).toEqual([false, true]);
  });
});

describe('the feed of a board on postgres', () => {
  const newBench = boardsOn('postgres');

  test('does not miss a change that commits after a later one', async () => {
    const { db, board, add } = await newBench();
    const [slow, quick] = [await add('/slow'), await add('/quick')];
    const feed = await board.feed();
    await db.transaction().execute(async (transaction) => {
      await appendEvent(transaction, slow, 'worker', 'write', {});
      await board.set(quick, 'note', 'first to commit', 'ada');
      expect(await feed.changed()).toEqual([quick]);
    });
    expect([await feed.changed(), await feed.changed()]).toEqual([[slow], []]);
  });

  test('does not miss it when nobody asks for an hour', async () => {
    const { db, board, add } = await newBench();
    const [slow, quick] = [await add('/slow'), await add('/quick')];
    const feed = await board.feed();
    await db.transaction().execute(async (transaction) => {
      await appendEvent(transaction, slow, 'worker', 'write', {});
      await board.set(quick, 'note', 'first to commit', 'ada');
      await feed.changed();
    });
    vi.setSystemTime(Date.now() + 3600_000);
    onTestFinished(() => void vi.useRealTimers());
    expect(await feed.changed()).toEqual([slow]);
  });
});
