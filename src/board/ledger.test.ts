import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { boardsOn, ENGINES, MIGRATION } from './fixture.ts';

const charge = (usd) => ({ usd, assumed: false, inputTokens: 100, cachedTokens: 10, outputTokens: 20 });
const ABOUT = { stage: 'migrate', step: 'repair', role: 'repair', agent: 'cheap' };
const MINUTE = 60_000;

describe.each(ENGINES)('the ledger on %s', (engine) => {
  const newBoard = boardsOn(engine);

  async function fleet(caps, size = 2) {
    const bench = await newBoard();
    const { ledger } = bench.board;
    await bench.board.register({ name: MIGRATION, source: {}, hash: '' });
    const rows = [];
    for (let index = 0; index < size; index++) {
      const row = { id: await bench.add(`/${index}`), migration: MIGRATION };
      const account = { row, caps: { row: {}, migration: {}, ...caps } };
      const start = (ms = MINUTE) => ledger.startRun(account, ABOUT, ms);
      const reserve = (run, usd) => ledger.reserve(account, run.granted.id, 'cheap', charge(usd));
      const settle = (call, usd) => ledger.settle(account, call.granted, usd === null ? null : charge(usd));
      rows.push({ ...row, start, reserve, settle });
    }
    return { ...bench, ledger, rows };
  }

  test("another row's reservation makes a call wait, and only what is spent stops it", async () => {
    const { rows, row, board } = await fleet({ migration: { maxUsd: 1 } });
    const [first, second] = rows;
    const runs = [await first.start(), await second.start()];
    const held = await first.reserve(runs[0], 0.7);
    expect(await second.reserve(runs[1], 0.7)).toBe('wait');
    await first.settle(held, 0.3);
    await second.settle(await second.reserve(runs[1], 0.7), null);
    expect(await second.reserve(runs[1], 0.71)).toEqual({
      short: { scope: 'migration', cap: 'maxUsd', limit: 1, spent: 0.3, wanted: 0.71 },
    });
    expect([(await row(first.id)).costUsd, (await row(second.id)).costUsd]).toEqual([0.3, 0]);
    expect(await board.runs.spend({ migration: MIGRATION })).toEqual([
      { ...charge(0.3), role: 'repair', step: 'repair', model: 'cheap', runs: 1, calls: 1 },
    ]);
  });

  test('rows that reserve at once never pass a cap together', async () => {
    for (const prices of fc.sample(fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 8, maxLength: 8 }), {
      seed: 4,
      numRuns: 3,
    })) {
      const { rows } = await fleet({ migration: { maxUsd: 1 } }, prices.length);
      const answers = await Promise.all(
        rows.map(async (each, index) => each.reserve(await each.start(), prices[index] / 100)),
      );
      const cents = prices.reduce((sum, price, index) => sum + (answers[index].granted ? price : 0), 0);
      expect(cents).toBeGreaterThan(0);
      expect(cents).toBeLessThanOrEqual(100);
    }
  });

  test.each([
    ['maxTokens', 200],
    ['maxTurns', 1],
  ])("a row's %s stops that row alone", async (cap, limit) => {
    const { rows } = await fleet({ row: { [cap]: limit } });
    const runs = [await rows[0].start(), await rows[1].start()];
    await rows[0].settle(await rows[0].reserve(runs[0], 0), 0);
    expect(await rows[0].reserve(runs[0], 0)).toMatchObject({ short: { scope: 'row', cap } });
    expect(await rows[1].reserve(runs[1], 0)).toHaveProperty('granted');
  });

  test('a cap of 0 allows not even a free call', async () => {
    const { rows } = await fleet({ migration: { maxUsd: 0 } });
    expect(await rows[0].reserve(await rows[0].start(), 0)).toMatchObject({ short: { limit: 0 } });
  });

  test('what a killed process reserved stays spent, and holds nobody up', async () => {
    const { rows, db } = await fleet({ migration: { maxUsd: 1 } });
    await rows[0].reserve(await rows[0].start(), 0.7);
    await db
      .updateTable('runs')
      .set((run) => ({ holder: run.fn('replace', ['holder', run.val(`${process.pid}@`), run.val('0@')]) }))
      .execute();
    expect(await rows[1].reserve(await rows[1].start(), 0.7)).toMatchObject({ short: { spent: 0.7 } });
  });

  test('time is reserved for a whole run, and the last run gets what is left', async () => {
    const { rows, ledger } = await fleet({ migration: { maxMinutes: 1.5 } });
    const first = await rows[0].start();
    expect(await rows[1].start()).toBe('wait');
    await ledger.endRun(first.granted.id, MINUTE);
    const last = await rows[1].start();
    expect(last.granted).toMatchObject({ ms: MINUTE / 2, endsAt: { cap: 'maxMinutes' } });
    await ledger.endRun(last.granted.id, MINUTE / 2);
    expect(await rows[0].start()).toMatchObject({ short: { cap: 'maxMinutes' } });
  });

  test('a rejected row takes its fix with it, and its retry asks the models afresh', async () => {
    const { board, rows, write } = await fleet({});
    const [{ id }, other] = rows;
    for (const row of [id, other.id])
      await board.fixes.remember({ row, signature: 'E', patch: `+${row}`, agent: 'cheap' });
    const notebook = board.notebook(id);
    const names = ['work:a', 'attempts:a', 'fact:a'];
    const notes = () => Promise.all(names.map((name) => notebook.read(name)));
    for (const name of names) await notebook.write(name, 1);
    await write(id, { status: 'stuck', reason: { code: 'regression', message: '', resumeAt: 'queued' } });
    await board.command(id, 'retry', 'ada');
    expect(await notes()).toEqual([1, undefined, 1]);
    await board.command(id, 'reject', 'ada');
    await board.command(id, 'retry', 'ada');
    expect(await notes()).toEqual([undefined, undefined, 1]);
    expect(await board.fixes.list('E')).toMatchObject([{ row: other.id }]);
  });
});
