import { parse, validate } from 'graphql';
import { describe, expect, test } from 'vitest';
import { mondaySchema as settings } from '../src/integrations/monday/settings.ts';
import { defineMigration } from '../src/migration/definition.ts';
import { BOARD } from './support/monday/account.ts';
import { mirrorBenches, SAYS, STATUS, signal } from './support/monday/bench.ts';
import { fail } from './support/monday/resolvers.ts';
import { mondaySchema } from './support/monday/schema.ts';
import { failure, TOKEN } from './support/monday/server.ts';

const bench = mirrorBenches();

test("the stand-in's schema refuses what monday.com does not have", async () => {
  const wrong = parse('{ boards(id: 1) { rows } next_items_page { cursor } }');
  expect(validate(await mondaySchema(), wrong)).toHaveLength(3);
});

describe('rows become items', () => {
  test("cells become columns, others' things stay, and an idle pass is one read", async () => {
    const { account, asking, write, pass } = await bench({ cells: ['wave'] });
    account.columns.push({ id: 'text', title: 'Owners', type: 'text', labels: [] });
    const lunch = account.add({ name: 'Lunch', text: 'Max' });
    const id = await asking('api');
    await pass();
    const pr = { address: 'https://forge.example/acme/api/pull/7', published: 'c1' };
    await write(id, { pr, owners: ['@a', '@b'], costUsd: 0.123456, wave: 2 });
    await pass();
    expect(account.shown('api')).toMatchObject({
      ...{ [STATUS]: 'review', Reason: 'risk-too-high: Risk 3 is above the limit.', Risk: '3', Owners: '@a, @b' },
      ...{ 'Pull request': pr.address, Commit: 'c1', 'Cost (USD)': '0.1235', Target: '/repos/api', wave: '2' },
    });
    expect([lunch.texts, account.item('api').texts.text]).toEqual([{ name: 'Lunch', text: 'Max' }, undefined]);
    account.wait(2);
    await pass();
    expect(await pass()).toEqual(['Overview']);
  });

  test('outside text stays out of the query, is masked and cut, and comes to rest when it is tidied', async () => {
    const { monday, account, add, write, pass } = await bench();
    const message = `"}) { delete_board } <script>\u001b[31m\u202e ${TOKEN} ghp_${'a'.repeat(30)} ${'😀'.repeat(3000)}`;
    const id = await add(`https://bot:hunter2secret@forge.example/${'n'.repeat(300)}.git`);
    await write(id, { status: 'stuck', reason: { code: 'failed', message } });
    await pass();
    const { Reason, Target } = account.shown(account.items[0]);
    expect(Reason).toMatch(/^failed: "\}\) \{ delete_board \} +\[masked MONDAY_API_TOKEN\] \[masked\] (😀)+…$/u);
    expect(Target).toContain('bot:[masked]@');
    expect(monday.calls.map(({ query }) => query).join()).not.toContain('delete_board');
    account.edit(account.items[0], 'Owners', '@a');
    await pass();
    expect(account.shown(account.items[0])[SAYS]).not.toContain('Reason');
    expect(await pass()).not.toContain('WriteItems');
  });

  test('writes are batched, and items are found again on a later page when the notes are gone', async () => {
    const { db, account, add, open, monday, pass } = await bench();
    for (let n = 0; n < 510; n++) account.add({ name: `other ${n}` });
    for (let n = 0; n < 45; n++) await add(`/repos/r${n}`);
    expect((await pass()).filter((name) => name === 'WriteItems')).toHaveLength(3);
    await db.deleteFrom('notes').execute();
    monday.calls.length = 0;
    await open().turn('last', signal);
    expect(monday.calls.map(({ name }) => name)).toEqual(['Overview', 'Overview', 'FirstItems', 'NextItems']);
    expect(account.active()).toHaveLength(555);
  });

  test.each(['at once', 'late', 'never'])('an unanswered creation that lands %s leaves one item', async (lands) => {
    const { monday, account, asking, open, pass } = await bench();
    await asking('api');
    let land = async (): Promise<unknown> => undefined;
    monday.once('WriteItems', async (run) => {
      if (lands === 'at once') await run();
      if (lands === 'late') land = run;
      return 'drop';
    });
    await expect(pass()).rejects.toThrow('cannot be reached');
    await open().turn('last', signal);
    await land();
    account.wait(200);
    await pass();
    expect(account.items.map(({ texts }) => texts.name)).toEqual(['api']);
  });

  test('a removed item comes back unless its row is finished, and an edit before the removal counts', async () => {
    const { board, account, asking, row, pass } = await bench();
    const [, web] = [await asking('api'), await asking('web')];
    await pass();
    account.remove('api', 'deleted');
    account.edit('web', STATUS, 'skip');
    account.remove('web', 'archived');
    await pass();
    expect(await pass()).not.toContain('WriteItems');
    expect([account.active().length, (await row(web)).status]).toEqual([1, 'skipped']);
    expect(account.shown('api')[SAYS]).toContain('The earlier item was removed');
    await board.command(web, 'retry', 'pat');
    await pass();
    expect(account.shown('web')[STATUS]).toBe('queued');
  });

  test('a copy of an item steers nothing, and says so', async () => {
    const { account, asking, acts, pass } = await bench();
    const id = await asking('api');
    await pass();
    const copy = account.add(account.item('api').texts);
    account.edit(copy, STATUS, 'approve');
    await pass();
    expect(account.shown(copy)).toMatchObject({ 'Drover row': '', [SAYS]: expect.stringContaining('is a copy') });
    expect(await pass()).not.toContain('WriteItems');
    expect(await acts(id)).toEqual([]);
  });

  test('a renamed column still works, and a deleted one is made again without clearing its cell', async () => {
    const { account, asking, row, pass } = await bench();
    const id = await asking('api');
    await pass();
    account.column(STATUS).title = 'Stand';
    account.columns = account.columns.filter(({ title }) => title !== 'Risk');
    account.edit('api', 'Stand', 'approve');
    await pass();
    expect(await row(id)).toMatchObject({ status: 'green', risk: 3 });
    expect(account.shown('api')).toMatchObject({ Stand: 'green', Risk: '3' });
    expect(account.shown('api')).not.toHaveProperty(STATUS);
  });

  test('two processes and two migrations share the columns, and do each thing once', async () => {
    const { board, account, asking, acts, open } = await bench();
    const [id, other] = [await asking('api'), await board.addRow('other', { target: '/repos/web' }, 'run')];
    const mirrors = [open(), open(), open({ name: 'other' })];
    const all = (): Promise<unknown> => Promise.all(mirrors.map((mirror) => mirror.turn('last', signal)));
    await all();
    account.edit('api', STATUS, 'retry');
    account.edit('web', STATUS, 'skip');
    await all();
    expect([account.items.length, account.columns.length]).toEqual([2, 12]);
    expect([await acts(id), await acts(other)]).toEqual([['Ada Lovelace: retry'], ['Ada Lovelace: skip']]);
  });
});

describe('limits', () => {
  test('it rests between passes, and makes no item before the rows move', async () => {
    const { monday, account, asking, open } = await bench();
    await asking('api');
    const mirror = open();
    await mirror.turn('first', signal);
    expect(account.items).toHaveLength(0);
    await mirror.turn('meanwhile', signal);
    const { length } = monday.calls;
    await mirror.turn('meanwhile', signal);
    expect([account.items.length, monday.calls.length]).toEqual([1, length]);
  });

  test('it waits for the complexity budget before it would overdraw it', async () => {
    const { monday, account, add, pass } = await bench();
    Object.assign(monday.budget, { points: 39, seconds: 1 });
    for (let n = 0; n < 30; n++) await add(`/repos/r${n}`);
    await pass();
    expect([account.items.length, monday.budget.overdrawn]).toEqual([30, 0]);
  });

  test('a limit on part of a call is waited for, and only that part is sent again', async () => {
    const { monday, account, add, pass } = await bench();
    const { create_item: create } = monday.resolvers;
    let opensAt: number | undefined;
    monday.resolvers.create_item = (args) => {
      if (account.items.length === 0 || Date.now() >= (opensAt ?? Infinity)) return create(args);
      opensAt ??= Date.now() + 900;
      return fail('FIELD_MINUTE_RATE_LIMIT_EXCEEDED', { retry_in_seconds: 1 });
    };
    for (const name of ['a', 'b', 'c']) await add(`/repos/${name}`);
    expect((await pass()).filter((name) => name === 'WriteItems')).toHaveLength(2);
    expect(account.items.map(({ texts }) => texts.name)).toEqual(['a', 'b', 'c']);
  });

  test.each([
    ['retry_in_seconds', failure(200, 'COMPLEXITY_BUDGET_EXHAUSTED', { retry_in_seconds: 600 }), 'limited'],
    ['Retry-After', { status: 429, body: 'Slow down', headers: { 'retry-after': '600' } }, 'limited'],
    ['the daily limit', failure(429, 'DAILY_LIMIT_EXCEEDED'), 'calls for today are used up'],
  ])('after %s nothing is sent, and the run goes ahead', async (_, reply, why) => {
    const { monday, account, open, notes } = await bench();
    account.wait(86_400 - ((Date.now() / 1000) % 86_400) + 60);
    monday.once('Overview', () => reply);
    const mirror = open();
    await mirror.turn('first', signal);
    await mirror.turn('meanwhile', signal);
    await expect(mirror.turn('last', signal)).rejects.toThrow(why);
    expect([monday.calls.length, notes]).toEqual([1, [expect.stringContaining(why)]]);
  });

  test('a full board gives its room to rows that wait for a person', async () => {
    const { account, add, asking, pass } = await bench();
    account.itemsLimit = 1;
    await add('/repos/web');
    await asking('api');
    await expect(pass()).rejects.toThrow('is full');
    expect(account.items.map(({ texts }) => texts.name)).toEqual(['api']);
    account.itemsLimit = 2;
    await pass();
    expect(account.items).toHaveLength(2);
  });

  test('an error inside HTTP 200 costs one item a pass, and is never read as a missing item', async () => {
    const { monday, account, add, write, pass } = await bench();
    const { create_item: create, items } = monday.resolvers;
    monday.resolvers.create_item = (args) => (args.item_name === 'a' ? fail('ColumnValueException') : create(args));
    const [, b] = [await add('/repos/a'), await add('/repos/b')];
    await expect(pass()).rejects.toThrow('ColumnValueException');
    Object.assign(monday.resolvers, { create_item: create, items: () => fail('INTERNAL_SERVER_ERROR') });
    await write(b, { status: 'baselined' });
    await expect(pass()).rejects.toThrow('INTERNAL_SERVER_ERROR');
    monday.resolvers.items = items;
    await pass();
    expect(account.items.map((item) => account.shown(item)[STATUS])).toEqual(['baselined', 'queued']);
  });
});

describe('set-up', () => {
  test('a token, an address or a board that cannot work ends the run before it starts', async () => {
    const { monday, account, open } = await bench();
    const first = (env?: NodeJS.ProcessEnv): Promise<void> => open({}, env).turn('first', signal);
    expect(() => open({}, { MONDAY_API_TOKEN: ' ' })).toThrow('MONDAY_API_TOKEN is not set');
    await expect(first({ MONDAY_API_TOKEN: 'wrong' })).rejects.toMatchObject({ code: 'monday-token' });
    await expect(first({ MONDAY_API_URL: 'no address' })).rejects.toMatchObject({ code: 'monday-address' });
    monday.resolvers.create_column = () => fail('UserUnauthorizedException');
    await expect(first()).rejects.toThrow('may not add its columns');
    account.access = 'view';
    await expect(first()).rejects.toThrow(`no active board ${BOARD}`);
    const elsewhere = await bench({ board: 7 });
    await expect(elsewhere.open().turn('first', signal)).rejects.toMatchObject({ code: 'monday-board' });
  });

  test('a ticket from Linear is no column', () => {
    const both = { linear: { label: 'drover', repositories: ['./a'] }, monday: { board: 1, cells: ['ticket'] } };
    expect(() => defineMigration({ name: 'a', steps: [], ...both })).toThrow(/edited only there/);
  });

  test.each([{ board: 'boards/1' }, { board: 1, cells: ['evidence'] }, { board: 1, steer: ['Ada'] }, { bord: 1 }])(
    '%j is refused',
    (given) => expect(settings.safeParse(given).success).toBe(false),
  );
});
