import { describe, expect, test } from 'vitest';
import type { Checks, Evidence } from '../model/evidence.ts';
import { type Patch, type Reason, VERDICT_CELLS } from '../model/row.ts';
import { type Bench, boardsOn, changeAt, ENGINES, MIGRATION } from './fixture.ts';
import { loseAnswerTo } from './postgres/fixture.ts';

const base = { branch: 'main', commit: 'base-1' };
const verdicts: Patch = {
  evidence: { regressed: false } as Evidence,
  checks: { state: 'green' } as Checks,
  ...{ risk: 1, riskReasons: [], approved: ['merge it'] },
};
const asking = (question: string): Reason => ({ code: 'ask', message: 'May I?', resumeAt: 'green', question });
const verdictsOf = (row: object): string[] => VERDICT_CELLS.filter((cell) => cell in row);
const refused = { code: 'refused' };

describe.each(ENGINES)('a board on %s', (engine) => {
  const open = boardsOn(engine);

  async function withGreenRow(): Promise<Bench & { id: number }> {
    const bench = await open();
    const id = await bench.add('/a');
    await bench.write(id, { status: 'green', base, change: changeAt('head-1'), head: 'head-1', ...verdicts });
    return { ...bench, id };
  }

  test('naming a target again uses up no number', async () => {
    const { add } = await open();
    expect([await add('/a'), await add('/a'), await add('/b')]).toEqual([1, 1, 2]);
  });

  test('a NUL cuts no text short', async () => {
    const { board, add } = await open();
    await board.fixes.remember({ signature: 'fails', patch: 'ab\0cd', agent: 'model', row: await add('/a') });
    expect(await board.fixes.list()).toMatchObject([{ patch: 'ab\uFFFDcd' }]);
  });

  test('keeps one row for each migration, target and key, even when they are added at once', async () => {
    const { board, add } = await open();
    const [first, ...same] = await Promise.all([add('/a'), add('/a'), add('/a')]);
    expect(same).toEqual([first, first]);
    const others = [await add('/a', { key: 'web' }), await board.addRow('other', { target: '/a' }, 'run')];
    expect(new Set([first, ...others]).size).toBe(3);
    expect(await board.list({ migration: MIGRATION })).toHaveLength(2);
    expect(await board.events(first)).toMatchObject([{ action: 'add', to: 'queued' }]);
  });

  test('refuses a key that no branch could carry, and names a row that it lacks', async () => {
    const { board, add } = await open();
    for (const key of ['a b', 'a..b', 'a.lock', 'a.', 'a/b', '$(x)', 'a\n', 'k'.repeat(201)]) {
      await expect(add('/a', { key })).rejects.toMatchObject({ code: 'bad-key' });
    }
    await expect(add('/a', { waitsFor: [99] })).rejects.toMatchObject({ code: 'unknown-row' });
    expect(await board.list()).toEqual([]);
  });

  test('gives cells back as they were written, and drops one that is set to null', async () => {
    const { add, write } = await open();
    const id = await add(`/it's "a" $(path)`);
    const cells = { text: 'nul \0 and 🐑', zero: 0, no: false, nested: { list: [1, null] } };
    expect(await write(id, cells)).toMatchObject({ target: `/it's "a" $(path)`, ...cells });
    const row = await write(id, { text: null, zero: undefined });
    expect(row).not.toHaveProperty('text');
    expect(row.zero).toBe(0);
  });

  test('records who did what, and when, with each write', async () => {
    const { board, add, write } = await open();
    const [id] = [await add('/a'), await add('/untouched')];
    await write(id, { status: 'baselined', base });
    await board.set(id, 'owner', 'payments', 'ada');
    await board.command(id, 'skip', 'bo');
    expect(await board.events(id)).toMatchObject([
      { actor: 'run', action: 'add', at: expect.stringMatching(/^\d{4}-.*Z$/) },
      { actor: 'worker', action: 'write', from: 'queued', to: 'baselined', cells: ['base'] },
      { actor: 'person:ada', action: 'set', cells: ['owner'], why: 'owner="payments"' },
      { actor: 'person:bo', action: 'skip', from: 'baselined', to: 'skipped' },
    ]);
    expect(await board.steered({ migration: MIGRATION })).toEqual(new Set([id]));
  });

  test('keeps nothing of a write whose event cannot be recorded', async () => {
    const { db, id, row, write } = await withGreenRow();
    const before = await row(id);
    await db.schema.dropTable('events').execute();
    await expect(write(id, { status: 'open', head: 'head-2' })).rejects.toThrow(/events/);
    expect(await row(id)).toEqual(before);
  });

  test.each<[string, Patch]>([
    ['a new change', { change: changeAt('head-2') }],
    ["somebody's push", { head: 'head-2' }],
    ['a new base', { base: { ...base, commit: 'base-2' } }],
    ['a restart', { status: 'queued' }],
  ])('clears every verdict on %s', async (_, patch) => {
    const { id, write } = await withGreenRow();
    await write(id, { merging: 'merge-1', note: 'stays' });
    const row = await write(id, patch);
    expect(verdictsOf(row)).toEqual([]);
    expect(row.note).toBe('stays');
  });

  test('keeps verdicts while the head and base stay, and those that come with a new head', async () => {
    const { id, write } = await withGreenRow();
    expect(await write(id, { status: 'open', head: 'head-1', base })).toMatchObject(verdicts);
    expect(verdictsOf(await write(id, { change: changeAt('head-2'), risk: 3 }))).toEqual(['risk']);
  });

  test('clears with the head a cell that merging requires', async () => {
    const { id, write } = await withGreenRow();
    expect(await write(id, { scanned: true }, { requiredForMerge: ['scanned'] })).toHaveProperty('scanned');
    expect(await write(id, { head: 'head-2' })).not.toHaveProperty('scanned');
  });

  test("keeps a person's edit against stages, new heads and restarts, until they clear it", async () => {
    const { board, id, write } = await withGreenRow();
    await board.set(id, 'owner', 'payments', 'ada');
    for (const patch of [{ owner: 'robot' }, { owner: null }, { head: 'head-2' }, { status: 'queued' } as const]) {
      expect((await write(id, patch)).owner).toBe('payments');
    }
    await board.set(id, 'owner', null, 'ada');
    expect((await write(id, { owner: 'robot' })).owner).toBe('robot');
  });

  test('holds a risk override for its head only', async () => {
    const { board, id, write } = await withGreenRow();
    await board.set(id, 'risk', 2, 'ada');
    expect((await write(id, { risk: 4 })).risk).toBe(2);
    expect((await write(id, { change: changeAt('head-2'), risk: 5 })).risk).toBe(5);
  });

  test('lets nobody set what merging rests on, a status or a risk that is none', async () => {
    const { board, id, row, add } = await withGreenRow();
    const before = await row(id);
    for (const cell of ['evidence', 'checks', 'head', 'eyesight', 'change', 'approved', 'merging', 'target', 'a b']) {
      await expect(board.set(id, cell, 'x', 'ada')).rejects.toMatchObject(refused);
      await expect(board.set(id, cell, null, 'ada')).rejects.toMatchObject(refused);
    }
    for (const risk of [0, 6, 1.5, '1'])
      await expect(board.set(id, 'risk', risk, 'ada')).rejects.toMatchObject(refused);
    await expect(board.set(id, 'status', 'merged', 'ada')).rejects.toMatchObject(refused);
    await expect(board.set(id, 'note', 'x'.repeat(70_000), 'ada')).rejects.toMatchObject(refused);
    await expect(board.set(await add('/no-change-yet'), 'risk', 1, 'ada')).rejects.toMatchObject(refused);
    expect(await row(id)).toEqual(before);
  });

  test('takes a status as the command that leads there', async () => {
    const { board, id } = await withGreenRow();
    expect(await board.set(id, 'status', 'closed', 'ada')).toMatchObject({ reason: { code: 'rejected' } });
    const retried = await board.set(id, 'status', 'queued', 'ada');
    expect(retried.status).toBe('queued');
    expect(Object.keys(retried)).toEqual(expect.not.arrayContaining(['reason', 'base', 'change']));
  });

  test('approves the one question that a row asks, and resumes where it was asked', async () => {
    const { board, id, write } = await withGreenRow();
    await expect(board.command(id, 'approve', 'ada')).rejects.toMatchObject(refused);
    await write(id, { status: 'review', reason: asking('the plan'), approved: null });
    expect(await board.command(id, 'approve', 'ada')).toMatchObject({ status: 'green', approved: ['the plan'] });
    await expect(board.command(id, 'approve', 'ada')).rejects.toMatchObject(refused);
  });

  test('lets no approval waive a regression, and retries it where its reason says', async () => {
    const { board, id, write } = await withGreenRow();
    await write(id, { status: 'stuck', reason: { ...asking('x'), code: 'regression', resumeAt: 'baselined' } });
    await expect(board.command(id, 'approve', 'ada')).rejects.toThrow(/no approval waives/);
    expect((await board.command(id, 'retry', 'ada')).status).toBe('baselined');
  });

  test.each<Patch>([{ status: 'merged' }, { merging: 'merge-1' }])('takes no command after %j', async (patch) => {
    const { board, id, write } = await withGreenRow();
    await write(id, patch);
    for (const command of ['retry', 'approve', 'reject', 'skip'] as const) {
      await expect(board.command(id, command, 'ada')).rejects.toMatchObject(refused);
    }
  });

  test('blocks a row that waits for others, whatever a person skips, rejects or retries', async () => {
    const { board, add, row } = await open();
    const library = await add('/library');
    const app = await add('/app', { waitsFor: [library, library] });
    expect((await row(app)).status).toBe('blocked');
    expect(await board.awaited(app)).toMatchObject([{ id: library }]);
    await expect(board.command(app, 'retry', 'ada')).rejects.toMatchObject(refused);
    await board.command(app, 'skip', 'ada');
    await board.command(app, 'reject', 'ada');
    expect((await board.command(app, 'retry', 'ada')).status).toBe('blocked');
  });

  test('keeps attachments byte for byte, under the hash of their content', async () => {
    const { board } = await open();
    const bytes = Uint8Array.from({ length: 70_000 }, (_, index) => index % 256);
    const id = await board.attach(bytes);
    expect(await board.attach(bytes.slice())).toBe(id);
    expect(Buffer.compare(await board.attachment(id), bytes)).toBe(0);
    expect(new TextDecoder().decode(await board.attachment(await board.attach('é\0')))).toBe('é\0');
    expect(await board.attachment(await board.attach(''))).toHaveLength(0);
    await expect(board.attachment('missing')).rejects.toThrow('no attachment missing');
  });

  test("keeps each migration's records apart, and the latest of each", async () => {
    const { board } = await open();
    await board.setRecord('one', 'plan', { wave: 1 });
    await board.setRecord('one', 'plan', { wave: 2 });
    expect(await board.record('one', 'plan')).toEqual({ wave: 2 });
    expect(await board.record('two', 'plan')).toBeUndefined();
  });

  test('starts again what an old definition made, but not what landed or a person turned down', async () => {
    const { board, add, write } = await open();
    const because = (code: string): Reason => ({ code, message: code });
    const cases: [Patch, string][] = [
      [{ status: 'green', change: changeAt('head-1'), risk: 1 }, 'queued'],
      [{ status: 'stuck', reason: because('regression') }, 'queued'],
      [{ status: 'skipped', reason: because('no-change') }, 'queued'],
      [{ status: 'skipped', reason: because('skipped-by-person') }, 'skipped'],
      [{ status: 'closed' }, 'closed'],
      [{ status: 'merged' }, 'merged'],
      [{ status: 'green', merging: 'merge-1' }, 'green'],
      [{ status: 'review', reason: { ...because('dependency-dropped'), resumeAt: 'blocked' } }, 'review'],
    ];
    const statuses = async (): Promise<string[]> => (await board.list()).map(({ row }) => row.status);
    await board.register({ name: MIGRATION, source: {}, hash: 'one' });
    for (const [index, [patch]] of cases.entries()) await write(await add(`/${index}`), patch);

    await board.register({ name: MIGRATION, source: {}, hash: 'one' });
    await board.register({ name: 'other', source: {}, hash: 'two' });
    expect(await statuses()).toEqual(cases.map(([{ status }]) => status));
    await board.register({ name: MIGRATION, source: {}, hash: 'two' });
    expect(await statuses()).toEqual(cases.map(([, status]) => status));
    expect((await board.list())[0]?.row).not.toHaveProperty('risk');
    expect(await board.migrations()).toEqual(['other', MIGRATION]);
  });
});

describe('a board that loses the answer to a commit', () => {
  const open = boardsOn('postgres');

  test('does not give an approval again, to the next question', async () => {
    const { board, add, write, row } = await open();
    const id = await add('/a');
    await write(id, { status: 'review', reason: asking('first') });
    loseAnswerTo('commit', () => write(id, { status: 'review', reason: asking('second') }));
    await board.command(id, 'approve', 'ada');
    expect(await row(id)).toMatchObject({ status: 'review', reason: { question: 'second' }, approved: ['first'] });
  });
});
