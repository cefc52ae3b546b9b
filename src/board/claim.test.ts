import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Picks } from '../model/picks.ts';
import { type Claim, WriteRefused } from './claim.ts';
import { type Bench, boardsOn, changeAt, ENGINES, MIGRATION, stagePicking } from './fixture.ts';
import { thisProcess } from './holder.ts';
import { takeLease } from './leases.ts';
import type { Queue } from './queue.ts';

const base = { branch: 'main', commit: 'base-1' };
const finish = (claim: Claim): Promise<void> => claim.write({ action: 'write', patch: { status: 'done' } });

function queueOf({ board }: Bench, picks: Picks = { status: 'queued' }, origins?: string[]): Queue {
  return board.queue({ migration: MIGRATION, origins }, [stagePicking(picks)]);
}

/** A live process of this machine, under the name by which it would hold a lease. */
async function anotherProcess(): Promise<{ holder: string; kill(): Promise<unknown> }> {
  const child = spawn('cat');
  onTestFinished(() => void child.kill('SIGKILL'));
  const stat = await readFile(`/proc/${child.pid}/stat`, 'latin1').catch(() => undefined);
  return {
    holder: thisProcess().replace(/^\d+@\d+/, `${child.pid}@${stat?.split(' ')[21] ?? 0}`),
    kill: () => Promise.all([once(child, 'exit'), child.kill('SIGKILL')]),
  };
}

describe.each(ENGINES)('work on a board on %s', (engine) => {
  const open = boardsOn(engine);

  test('each row goes to one of the workers that ask at once, and is free again once released', async () => {
    const bench = await open();
    const ids = [await bench.add('/a'), await bench.add('/b'), await bench.add('/c')];
    const answers = await Promise.all(Array.from({ length: 6 }, () => queueOf(bench).claim()));
    const claims = answers.filter((claim) => claim !== undefined);
    expect(claims.map(({ row }) => row.id).sort()).toEqual(ids);
    await claims[0]?.release();
    expect((await bench.claim()).row.id).toBe(claims[0]?.row.id);
  });

  test('low risk goes first, then the unscored, and the oldest among equals', async () => {
    const { add, write, claim } = await open();
    for (const [index, risk] of ([5, null, 2, 3, 1, 2] as const).entries())
      await write(await add(`/${index}`), { risk });
    const order: string[] = [];
    while (order.length < 6) order.push((await claim()).row.target);
    expect(order).toEqual(['/4', '/2', '/5', '/1', '/3', '/0']);
  });

  test("a run gets only its own targets' rows, with those that stages added for them", async () => {
    const bench = await open();
    await bench.add('/not-named');
    await bench.board.addRow('other', { target: '/a' }, 'run');
    const added = await bench.board.addRow(MIGRATION, { target: '/a/web' }, 'split', '/a');
    const queue = queueOf(bench, { status: 'queued' }, ['/a']);
    expect((await queue.claim())?.row.id).toBe(added);
    expect(await queue.claim()).toBeUndefined();
  });

  test('a worker that lost its lease writes nothing, and cannot free the next holder', async () => {
    const bench = await open();
    const id = await bench.add('/a');
    const slow = await bench.claim();
    await bench.db.updateTable('leases').set({ holder: '1@1@elsewhere', expires_at: '2000-01-01' }).execute();
    const next = await bench.claim();
    await expect(finish(slow)).rejects.toThrow(WriteRefused);
    await expect(slow.renew()).rejects.toThrow(WriteRefused);
    expect(await bench.board.events(id)).toHaveLength(1);
    await slow.release();
    await finish(next);
    expect((await bench.row(id)).status).toBe('done');
  });

  test('a write is refused once a person has skipped the row', async () => {
    const { board, add, claim, row } = await open();
    const id = await add('/a');
    const held = await claim();
    await board.command(id, 'skip', 'ada');
    await expect(finish(held)).rejects.toThrow(WriteRefused);
    expect((await row(id)).status).toBe('skipped');
  });

  test('a write is refused once a person has raised the risk by which the row was picked', async () => {
    const { board, add, claim, write } = await open();
    const id = await add('/a');
    await write(id, { status: 'green', change: changeAt('head-1'), risk: 1 });
    const merging = await claim({ status: 'green', risk: { not: null } });
    await board.set(id, 'risk', 5, 'ada');
    await expect(finish(merging)).rejects.toThrow(WriteRefused);
  });

  test('a write is refused once a retry has cleared the base that the stage saved', async () => {
    const { board, add, claim } = await open();
    const id = await add('/a');
    const held = await claim();
    await held.write({ action: 'save', patch: { base } });
    await board.command(id, 'retry', 'ada');
    await expect(held.write({ action: 'write', patch: { status: 'baselined' } })).rejects.toThrow(WriteRefused);
  });

  test('an edit to another cell costs the worker nothing', async () => {
    const { board, add, claim, row } = await open();
    const id = await add('/a');
    const held = await claim();
    await board.set(id, 'owner', 'payments', 'ada');
    await held.renew();
    await finish(held);
    expect(await row(id)).toMatchObject({ status: 'done', owner: 'payments' });
  });

  test("a renewal that overlaps the worker's own write does not take that for somebody else's", async () => {
    const { add, claim } = await open();
    await add('/a');
    const held = await claim({ status: 'queued', step: null });
    for (let step = 1; step <= 5; step++) {
      await Promise.all([held.renew(), held.write({ action: 'save', patch: { step } }), held.renew()]);
    }
    expect(held.row.step).toBe(5);
  });

  test('an edit made while a stage ran ends the wait that it returns, though it saved in between', async () => {
    const bench = await open();
    const id = await bench.add('/a');
    const held = await bench.claim();
    await bench.board.set(id, 'go', true, 'ada');
    await held.write({ action: 'save', patch: { asked: true } });
    await held.write({ action: 'wait', patch: {}, wait: { kind: 'later', until: '2999-01-01T00:00:00.000Z' } });
    await held.release();
    expect((await queueOf(bench).claim())?.row.go).toBe(true);
  });

  test("a live process keeps its lease, and a killed one's is reclaimed at once", async () => {
    const bench = await open();
    const id = await bench.add('/a');
    const other = await anotherProcess();
    await takeLease(bench.db, `row:${id}`, other.holder);
    expect(await queueOf(bench).claim()).toBeUndefined();
    await other.kill();
    expect((await queueOf(bench).claim())?.row.id).toBe(id);
  });

  test("another machine's lease holds until it runs out", async () => {
    const bench = await open();
    const id = await bench.add('/a');
    await takeLease(bench.db, `row:${id}`, '999999999@1@elsewhere');
    expect(await queueOf(bench).claim()).toBeUndefined();
    await bench.db.updateTable('leases').set({ expires_at: '2000-01-01' }).execute();
    expect((await queueOf(bench).claim())?.row.id).toBe(id);
  });

  test('a named lease has one holder at a time, and losing it refuses the write', async () => {
    const { db, add, claim } = await open();
    await Promise.all([add('/a'), add('/b')]);
    const [first, second] = [await claim(), await claim()];
    expect([await first.lease('staging'), await first.lease('staging')]).toEqual([true, true]);
    expect([await second.lease('staging'), await second.lease('production')]).toEqual([false, true]);
    await first.release();
    expect(await second.lease('staging')).toBe(true);
    await db.deleteFrom('leases').where('name', 'like', '%staging').execute();
    await expect(finish(second)).rejects.toThrow(WriteRefused);
  });

  test('a blocked row rests until a row that it waits for changes status', async () => {
    const bench = await open();
    const library = await bench.add('/library');
    const app = await bench.add('/app', { waitsFor: [library] });
    const [building, waiting] = [await bench.claim(), await bench.claim({ status: 'blocked' })];
    await waiting.write({ action: 'write', patch: {}, wait: { kind: 'rest', until: null } });
    await waiting.release();
    const blocked = queueOf(bench, { status: 'blocked' });
    expect(await blocked.claim()).toBeUndefined();
    await finish(building);
    expect((await blocked.claim())?.row.id).toBe(app);
  });
});
