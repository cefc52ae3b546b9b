import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { done, later, stuck } from '../model/outcome.ts';
import type { Patch, Status } from '../model/row.ts';
import type { Stage } from '../model/stage.ts';
import { fleets, latch, stage } from './fixture.ts';

const fleetOf = fleets();
const moving = (from: Status, to: Status, more?: Partial<Stage>): Stage =>
  stage(() => done({ status: to }), { name: `${from} to ${to}`, picks: { status: from }, ...more });

test('rows move side by side up to the concurrency, and never beyond it', async () => {
  const fleet = await fleetOf(7);
  const full = latch();
  let [active, most] = [0, 0];
  const work = stage(async () => {
    most = Math.max(most, ++active);
    if (active === 3) full.open();
    await full.opened;
    for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
    active--;
    return done({ status: 'done' });
  });
  await fleet.run([work], { concurrency: 3 });
  expect(most).toBe(3);
  expect(await fleet.statuses()).toEqual(Array(7).fill('done'));
});

test('the other rows go all the way while a slow one is still in its first stage', async () => {
  const fleet = await fleetOf(4);
  const othersLanded = latch();
  const landed: number[] = [];
  const build = stage(async ({ id }) => {
    if (id === 1) await othersLanded.opened;
    return done({ status: 'green' });
  });
  const land = stage(
    ({ id }) => {
      if (landed.push(id) === 3) othersLanded.open();
      return done({ status: 'merged' });
    },
    { name: 'land', picks: { status: 'green' } },
  );
  await fleet.run([build, land]);
  expect(landed).toEqual([2, 3, 4, 1]);
});

test('a stage that is due again soon is waited for, and its wait is one event', async () => {
  const fleet = await fleetOf();
  let runs = 0;
  await fleet.run([stage(() => (++runs < 3 ? later(1, 'Throttled.') : done({ status: 'done' })))]);
  expect(await fleet.board.events(1)).toMatchObject([{ action: 'add' }, { why: 'Throttled.' }, { to: 'done' }]);
});

test('a long wait holds no slot, outlasts the run, and ends with an edit', async () => {
  const fleet = await fleetOf(2);
  const run = vi.fn<Stage['run']>((row) =>
    row.id === 1 && !row.go ? later(3600_000, 'Waiting for a go.') : done({ status: 'done' }),
  );
  await fleet.run([stage(run)], { concurrency: 1 });
  await fleet.run([stage(run)]);
  expect(await fleet.statuses()).toEqual(['queued', 'done']);
  expect(run).toHaveBeenCalledTimes(2);
  await fleet.board.set(1, 'go', true, 'ada');
  await fleet.run([stage(run)]);
  expect(await fleet.statuses()).toEqual(['done', 'done']);
});

test("a row's other stages go on while one waits, and their write ends the wait", async () => {
  const fleet = await fleetOf();
  await fleet.run([
    stage((row) => (row.scanned ? done({ status: 'done' }) : later(3600_000, 'Waiting for the scan.'))),
    stage(() => done({ scanned: true }), { name: 'scan', writes: ['scanned'] }),
  ]);
  expect(await fleet.statuses()).toEqual(['done']);
});

test('a stage that leaves its row as it was runs once in each run', async () => {
  const fleet = await fleetOf();
  const look = vi.fn(() => done());
  await fleet.run([stage(look)]);
  await fleet.run([stage(look)]);
  expect(look).toHaveBeenCalledTimes(2);
});

test('an abort stops the run without blaming a row, and the next run goes on from what was saved', async () => {
  const fleet = await fleetOf(3);
  const stop = new AbortController();
  const interrupted = stage(
    async ({ id }, { save, signal }) => {
      if (id === 1) return done({ status: 'done' });
      await save({ begun: true });
      const aborted = once(signal, 'abort');
      stop.abort();
      await aborted;
      throw new Error('The command was killed.');
    },
    { writes: ['status', 'begun'] },
  );
  await fleet.run([interrupted], { signal: stop.signal, concurrency: 1 });
  expect(await fleet.statuses()).toEqual(['done', 'queued', 'queued']);
  expect((await fleet.board.events(2)).map(({ action }) => action)).toEqual(['add', 'save']);
  expect(await fleet.db.selectFrom('leases').selectAll().execute()).toEqual([]);

  const resumed = vi.fn<Stage['run']>(() => done({ status: 'done' }));
  await fleet.run([stage(resumed)]);
  expect(resumed.mock.calls.map(([row]) => row)).toMatchObject([{ id: 2, begun: true }, { id: 3 }]);
});

test('two runs on one board work on each row once', async () => {
  const fleet = await fleetOf(6);
  const work = vi.fn<Stage['run']>(async () => {
    await new Promise(setImmediate);
    return done({ status: 'done' });
  });
  await Promise.all([fleet.run([stage(work)]), fleet.run([stage(work)])]);
  expect(work.mock.calls.map(([{ id }]) => id).sort()).toEqual([1, 2, 3, 4, 5, 6]);
});

test('a dry run leaves out the stages that publish, and a real one then finishes', async () => {
  const fleet = await fleetOf();
  const verify = vi.fn<Stage['run']>(() => done({ status: 'verified' }));
  const stages = [stage(verify), moving('verified', 'open', { publishes: true })];
  await fleet.run(stages, { dryRun: true });
  expect(await fleet.statuses()).toEqual(['verified']);
  await fleet.run(stages);
  expect(await fleet.statuses()).toEqual(['open']);
  expect(verify.mock.calls).toMatchObject([[{ id: 1 }, { dryRun: true }]]);
});

test('a row that a stage adds moves in the same run, and is added once', async () => {
  const fleet = await fleetOf();
  const split = stage(async (_row, { board }) => {
    await board.addRow({ target: '/another', key: 'clean-up' });
    return done({ status: 'done' });
  });
  await fleet.run([split], { scope: { migration: 'upgrade', origins: ['/repository-1'] } });
  expect(await fleet.statuses()).toEqual(['done', 'done']);
});

test('a failing board ends the run with its error', async () => {
  const fleet = await fleetOf();
  const breaking = stage(async () => {
    await fleet.db.schema.dropTable('events').execute();
    return done({ status: 'done' });
  });
  await expect(fleet.run([breaking])).rejects.toThrow(/events/);
  expect(await fleet.statuses()).toEqual(['queued']);
});

const flipping = (name: string, lamp: true | null, patch: Patch): Stage =>
  stage(() => done(patch), { name, picks: { status: 'queued', lamp }, writes: ['lamp'] });

test.each<[string, Stage[]]>([
  ['a status', [moving('queued', 'open'), moving('open', 'queued')]],
  ['a cell', [flipping('on', null, { lamp: true }), flipping('off', true, { lamp: null })]],
  ['a stop', [stage(() => stuck('broken', 'It is broken.')), moving('stuck', 'queued')]],
])('stages that undo %s of each other leave the row stuck', async (_, stages) => {
  const fleet = await fleetOf();
  const stop = new AbortController();
  let runs = 0;
  const observer = { started: () => ++runs > 1000 && stop.abort(), finished() {} };
  await fleet.run(stages, { signal: stop.signal, observer });
  expect(stop.signal.aborted).toBe(false);
  expect(await fleet.row(1)).toMatchObject({
    status: 'stuck',
    reason: { code: expect.stringMatching(/^(going-in-circles|broken)$/) },
  });
  expect((await fleet.board.events(1)).at(-1)?.why).toMatch(/without coming to rest/);
});

test('when a pass of polls outlasts their interval, polls and new rows share the time', async () => {
  const fleet = await fleetOf(9);
  const stop = new AbortController();
  const turns: string[] = [];
  vi.useFakeTimers({ toFake: ['Date'] });
  function turn(name: string) {
    vi.setSystemTime(Date.now() + 1000);
    if (turns.push(name) === 40 || name === 'new 9') stop.abort();
  }
  const open = stage(({ id }) => {
    turn(`new ${id}`);
    return done({ status: id <= 3 ? 'open' : 'done' });
  });
  const poll = stage(
    ({ id }) => {
      turn(`poll ${id}`);
      return done();
    },
    { name: 'poll', picks: { status: 'open' }, everyMs: 1 },
  );
  await fleet.run([open, poll], { watch: true, concurrency: 1, signal: stop.signal }).finally(() => vi.useRealTimers());
  expect(turns.slice(turns.indexOf('new 5'), turns.indexOf('new 9'))).toEqual(
    expect.arrayContaining(['poll 1', 'poll 2', 'poll 3']),
  );
  expect(turns).toContain('new 9');
});

test('a probe that is due comes before the next merge, however long other stages take', async () => {
  const fleet = await fleetOf(4);
  const stop = new AbortController();
  const turns: string[] = [];
  vi.useFakeTimers({ toFake: ['Date'] });
  const probe = stage(
    ({ id }) => {
      if (id === 1) turns.push('probe');
      return done();
    },
    { name: 'probe', picks: { status: 'merged' }, everyMs: 60_000 },
  );
  const merge = stage(({ id }) => {
    vi.setSystemTime(Date.now() + 600_000);
    if (turns.push('merge') && id === 4) stop.abort();
    return done({ status: 'merged' });
  });
  await fleet
    .run([probe, merge], { watch: true, concurrency: 1, signal: stop.signal })
    .finally(() => vi.useRealTimers());
  expect(turns.join(' ')).toBe('merge probe merge probe merge probe merge');
});

test('a watched row that comes to rest between its moves is not going in circles', async () => {
  const fleet = await fleetOf();
  const stop = new AbortController();
  let polls = 0;
  vi.useFakeTimers({ toFake: ['Date'] });
  const poll = stage(
    () => {
      if (++polls === 220) stop.abort();
      return polls % 2 ? done() : done({ status: 'queued' });
    },
    { name: 'poll', picks: { status: 'open' }, everyMs: 1000 },
  );
  const observer = { started() {}, finished: () => vi.setSystemTime(Date.now() + 1000) };
  await fleet
    .run([moving('queued', 'open'), poll], { watch: true, signal: stop.signal, observer })
    .finally(() => vi.useRealTimers());
  expect(await fleet.statuses()).toEqual(['queued']);
});
