import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { stagePicking } from '../src/board/fixture.ts';
import { AUTOMATION, USERS } from './support/monday/account.ts';
import { askAbout, mirrorBenches, SAYS, STATUS, signal } from './support/monday/bench.ts';
import { failure } from './support/monday/server.ts';

const bench = mirrorBenches();

async function asked(...settings: Parameters<typeof bench>) {
  const made = await bench(...settings);
  const id = await made.asking('api');
  await made.pass();
  return { ...made, id, says: () => made.account.shown('api')[SAYS] };
}

describe('an edit becomes a command', () => {
  test.each([
    ['approve', 'green'],
    ['retry', 'queued'],
    ['reject', 'closed'],
    ['skip', 'skipped'],
  ])('%s is recorded once, under the name of who chose it', async (command, status) => {
    const { account, pass, acts, row, id, says } = await asked();
    account.edit('api', STATUS, command);
    await pass();
    expect(await pass()).not.toContain('WriteItems');
    expect([(await row(id)).status, account.shown('api')[STATUS]]).toEqual([status, status]);
    expect(await acts(id)).toEqual([`Ada Lovelace: ${command}`]);
    expect(says()).toContain(`Ada Lovelace set Drover status to "${command}". Done.`);
  });

  test('cells are set and cleared, before a command that came with them', async () => {
    const { account, pass, row, id } = await asked({ cells: ['ticket', 'wave'] });
    account.edit('api', STATUS, 'approve');
    const typed = { Owners: '@a,@b', ticket: '1.10', wave: '2' };
    for (const [title, text] of Object.entries(typed)) account.edit('api', title, text);
    await pass();
    expect(await row(id)).toMatchObject({ status: 'green', owners: '@a,@b', ticket: '1.10', wave: 2 });
    account.edit('api', 'ticket', '');
    account.edit('api', 'Owners', '@c');
    await pass();
    expect(await row(id)).toMatchObject({ owners: '@c' });
    expect(await row(id)).not.toHaveProperty('ticket');
  });

  test("the token's owner's edits count, and Drover's writes under that name do not", async () => {
    const { account, pass, write, acts, row, id } = await asked();
    for (const risk of [4, 2, 4] as const) {
      await write(id, { risk, owners: [`@team-${risk}`] });
      await pass();
    }
    await write(id, { risk: 5 });
    await pass();
    expect(await acts(id)).toEqual([]);
    account.edit('api', 'Risk', '2', USERS.tess);
    account.edit('api', STATUS, 'skip', USERS.tess);
    await pass();
    expect(await acts(id)).toEqual(['Tess Token: set', 'Tess Token: skip']);
    expect((await row(id)).risk).toBe(2);
  });

  test('a write whose reply was lost is no edit', async () => {
    const { monday, pass, write, acts, id, says } = await asked();
    await write(id, { risk: 1 });
    monday.once('WriteItems', (run) => run().then(() => 'drop'));
    await expect(pass()).rejects.toThrow('cannot be reached');
    await write(id, { risk: 5 });
    await pass();
    expect([await acts(id), says(), monday.account.shown('api').Risk]).toEqual([[], '', '5']);
  });

  test('an edit made days before a run is taken in its first turn, from a later page of the log', async () => {
    const { account, open, row, id } = await asked();
    account.edit('api', STATUS, 'approve');
    for (let n = 0; n < 600; n++) account.add({ name: `other ${n}` });
    account.wait(3 * 86_400);
    await open().turn('first', signal);
    expect(await row(id)).toMatchObject({ status: 'green', approved: ['merge-c1'] });
  });

  test('an edit stays on the item until a lagging log says whose it is', async () => {
    const { account, pass, acts, id } = await asked();
    account.logLagMs = 60_000;
    account.edit('api', STATUS, 'approve');
    account.logLagMs = 0;
    account.edit('api', 'Cost (USD)', '1');
    await pass();
    expect([account.shown('api')[STATUS], await acts(id)]).toEqual(['approve', []]);
    account.wait(60);
    await pass();
    expect(await acts(id)).toEqual(['Ada Lovelace: approve']);
  });

  test.each(['index', 'each too'] as const)('many items are approved at once, logged with %s', async (logs) => {
    const { account, asking, pass, acts, id, says } = await asked();
    const other = await asking('web');
    await pass();
    account.editMany(['api', 'web'], 'approve', logs);
    await pass();
    expect([...(await acts(id)), ...(await acts(other))]).toEqual(Array(2).fill('Ada Lovelace: approve'));
    expect(says()).not.toContain('Not applied');
  });
});

describe('an approval never passes a newer commit', () => {
  type Asked = Awaited<ReturnType<typeof asked>>;
  const approve = ({ account }: Asked, seconds?: number): void =>
    account.edit('api', STATUS, 'approve', USERS.ada, seconds);

  test.each<[string, (made: Asked) => Promise<unknown>]>([
    ['before Drover has shown it', async (made) => approve(made)],
    [
      "between Drover's read and its write",
      (made) => {
        made.monday.once('WriteItems', (run) => {
          approve(made);
          return run();
        });
        return made.pass();
      },
    ],
    ['a moment after the item changed', (made) => made.pass().then(() => approve(made, 2))],
    [
      'while a write that never arrived was unanswered',
      async (made) => {
        made.monday.once('WriteItems', () => 'drop');
        await made.pass().catch(() => approve(made));
      },
    ],
    [
      'when the log shows it only after the item has changed',
      async (made) => {
        made.account.logLagMs = 60_000;
        approve(made);
        await made.pass();
        made.account.wait(61);
      },
    ],
    [
      'when a write that timed out lands after a later one',
      async (made) => {
        let late = async (): Promise<unknown> => undefined;
        made.monday.once('WriteItems', (run) => {
          late = run;
          return 'drop';
        });
        await made.pass().catch(() => made.write(made.id, askAbout('c3')));
        await made.pass();
        await late();
        approve(made);
      },
    ],
  ])('given %s', async (_, meanwhile) => {
    const made = await asked();
    const { account, write, open, pass, row, id, says } = made;
    await write(id, askAbout('c2'));
    await meanwhile(made);
    await open().turn('first', signal);
    await pass();
    expect(await row(id)).toMatchObject({ status: 'review' });
    const head = (await row(id)).change?.head;
    expect(account.shown('api')).toMatchObject({ [STATUS]: 'review', Commit: head });
    expect(says()).toMatch(/Ada Lovelace set Drover status to "approve"\. Not applied\..*Look at it again/);

    account.logLagMs = 0;
    approve(made);
    await pass();
    expect((await row(id)).approved).toEqual([`merge-${head}`]);
  });

  test('nor does a risk, or a cell that merging requires', async () => {
    const { account, write, open, row, id, says } = await asked({ cells: ['signedOff', 'ticket'] });
    for (const title of ['Risk', 'signedOff', 'ticket']) account.edit('api', title, '1');
    await write(id, askAbout('c2'));
    await open({ stages: [{ ...stagePicking({}), requiredForMerge: ['signedOff'] }] }).turn('last', signal);
    expect(await row(id)).toMatchObject({ risk: 3, ticket: 1 });
    expect(account.shown('api')).toMatchObject({ Risk: '3', signedOff: '', ticket: '1' });
    expect(says().match(/Not applied/g)).toHaveLength(2);
  });
});

describe('a "no" holds for whatever the row has become', () => {
  const signing = { stages: [{ ...stagePicking({}), requiredForMerge: ['signedOff'] }] };

  test.each([
    [STATUS, 'reject', { status: 'closed' }],
    [STATUS, 'skip', { status: 'skipped' }],
    ['Risk', '5', { risk: 5 }],
    ['signedOff', 'No', { signedOff: 'No' }],
  ])('%s set to %s', async (title, text, expected) => {
    const { account, write, open, row, id } = await asked({ cells: ['signedOff'] });
    account.edit('api', title, text);
    await write(id, askAbout('c2'));
    await open(signing).turn('last', signal);
    expect(await row(id)).toMatchObject(expected);
  });

  test('and words that are neither yes nor no are put back', async () => {
    const { account, open, acts, id, says } = await asked({ cells: ['signedOff'] });
    account.edit('api', 'signedOff', 'not yet');
    await open(signing).turn('last', signal);
    expect([await acts(id), says()]).toEqual([[], expect.stringContaining('Write yes or no.')]);
  });

  test('and is read before a merge, in one call for all rows, or the merge waits', async () => {
    const { monday, account, open, row, id } = await asked();
    const hearAll = async (mirror) =>
      Promise.all([await row(id), await row(id)].map((one) => mirror.hear(one, signal)));
    const overviews = () => monday.calls.filter(({ name }) => name === 'Overview').length;
    const [before, down] = [overviews(), open()];
    monday.once('Overview', () => failure(503, 'SERVICE_UNAVAILABLE'));
    await expect(hearAll(down)).rejects.toThrow('SERVICE_UNAVAILABLE');
    await expect(hearAll(down)).rejects.toThrow('SERVICE_UNAVAILABLE');

    account.edit('api', STATUS, 'reject');
    const up = open();
    await hearAll(up);
    await hearAll(up);
    expect([(await row(id)).status, overviews() - before]).toEqual(['closed', 2]);
  });

  test('and what that read refuses is put back by the next pass', async () => {
    const { account, open, row, id, says } = await asked({ everySeconds: 1 });
    const mirror = open();
    await mirror.turn('last', signal);
    account.edit('api', 'Risk', '0');
    await setTimeout(1100);
    await mirror.hear(await row(id), signal);
    account.wait(600);
    await mirror.turn('last', signal);
    expect([account.shown('api').Risk, says()]).toEqual(['3', expect.stringContaining('from 1 to 5')]);
  });

  test('and is waited for while the log lags behind the item', async () => {
    const { account, open, row, id } = await asked();
    account.logLagMs = 60_000;
    account.edit('api', STATUS, 'reject');
    const mirror = open();
    await mirror.turn('last', signal);
    await expect(mirror.hear(await row(id), signal)).rejects.toMatchObject({ code: 'monday-lags' });
  });
});

describe('an edit that does not count is put back, and the item says why', () => {
  test.each([
    [STATUS, 'merged', USERS.ada, 'Choose approve, retry, reject or skip.'],
    [STATUS, 'queued', USERS.tess, 'Choose approve, retry, reject or skip.'],
    [STATUS, 'approve', AUTOMATION, 'no automation'],
    ['Risk', '9', USERS.ada, 'from 1 to 5'],
    ['Reason', 'All fine', USERS.ada, "Drover's own"],
    ['Drover row', '', USERS.tess, "Drover's own"],
    ['Name', 'other', USERS.ada, "Drover's own"],
  ])('%s set to "%s"', async (title, text, user, why) => {
    const { account, pass, acts, id } = await asked();
    const before = account.shown('api');
    account.edit('api', title, text, user);
    await pass();
    expect(account.shown('api')).toEqual({ ...before, [SAYS]: expect.stringContaining(why) });
    expect(await pass()).not.toContain('WriteItems');
    expect([await acts(id), account.active().length]).toEqual([[], 1]);
  });

  test.each([
    [['ADA@example.com'], ['Ada Lovelace: skip'], 'does not list them'],
    [[12], ['Ada Lovelace: skip'], 'does not list them'],
    [false, [], 'only shows the migration'],
  ])('with steer: %j', async (steer, expected, why) => {
    const { account, pass, acts, id, says } = await asked({ steer });
    account.edit('api', STATUS, 'approve', USERS.max);
    await pass();
    expect(says()).toContain(why);
    account.edit('api', STATUS, 'skip');
    await pass();
    expect(await acts(id)).toEqual(expected);
  });

  test.each([USERS.ada, USERS.tess])('an approval that $name took back approves nothing', async (user) => {
    const { account, pass, acts, id } = await asked();
    account.edit('api', STATUS, 'approve', user);
    account.edit('api', STATUS, 'review', user);
    await pass();
    expect(await acts(id)).toEqual([]);
  });

  test('an edit whose value the log gives in an unknown place', async () => {
    const { account, pass, row, id, says } = await asked();
    account.edit('api', 'Risk', '1');
    Object.assign(account.log.at(-1)?.data ?? {}, { value: undefined, new_value: 1 });
    await pass();
    expect([(await row(id)).risk, says()]).toEqual([3, expect.stringContaining('Not applied')]);
  });

  test('an approval that came with a new risk', async () => {
    const { account, pass, acts, id, says } = await asked();
    account.edit('api', 'Risk', '2');
    account.edit('api', STATUS, 'approve');
    await pass();
    expect([await acts(id), says()]).toEqual([['Ada Lovelace: set'], expect.stringContaining('changes the question')]);
  });

  test('an edit that the log shows only after a later one', async () => {
    const { account, pass, acts, id } = await asked();
    account.logLagMs = 60_000;
    account.edit('api', STATUS, 'reject');
    account.logLagMs = 0;
    account.edit('api', STATUS, 'approve');
    await pass();
    account.wait(61);
    await pass();
    expect(await acts(id)).toEqual(['Ada Lovelace: approve']);
  });

  test('an edit that somebody else covered', async () => {
    const { account, pass, acts, id, says } = await asked();
    account.edit('api', STATUS, 'approve');
    account.edit('api', STATUS, 'skip', USERS.max);
    await pass();
    expect(await acts(id)).toEqual(['Max Guest: skip']);
    expect(says()).toContain('"approve". Not applied. Somebody else changed it');
  });

  test('an approval of a question that somebody had reworded', async () => {
    const { account, pass, acts, id, says } = await asked();
    const { Reason: question } = account.shown('api');
    account.edit('api', 'Reason', 'Nothing to see', USERS.max);
    account.edit('api', STATUS, 'approve');
    account.edit('api', 'Reason', question, USERS.max);
    await pass();
    expect([await acts(id), says()]).toEqual([[], expect.stringContaining('"approve". Not applied')]);
  });

  test('an edit that Drover wrote over before it had read it', async () => {
    const { monday, account, pass, write, row, id, says } = await asked();
    await write(id, { owners: ['@found'] });
    monday.once('WriteItems', (run) => {
      account.edit('api', 'Owners', '@typed', USERS.tess);
      return run();
    });
    await pass();
    await pass();
    expect((await row(id)).owners).toEqual(['@found']);
    expect(says()).toContain('Tess Token set Owners to "@typed". Not applied. The owners of the row has changed');
  });

  test('an edit that the log never shows, or shows without its value', async () => {
    const { account, open, pass, acts, id, says } = await asked();
    account.item('api').texts[account.column(STATUS).id] = 'approve';
    await open().turn('last', signal);
    account.wait(121);
    await pass();
    expect(says()).toContain('does not say who did it');
    account.editMany(['api'], 'approve', 'nothing');
    await pass();
    expect(says()).toContain('does not give the value');
    expect([await acts(id), account.shown('api')[STATUS]]).toEqual([[], 'review']);
  });
});
