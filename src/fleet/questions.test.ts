import { expect, test } from 'vitest';
import { changeAt } from '../board/fixture.ts';
import { done, review } from '../model/outcome.ts';
import type { Stage } from '../model/stage.ts';
import { fleets, stage } from './fixture.ts';

const fleetOf = fleets();

/** One row, which merges unless this stage holds it. */
async function askedBy(run: Stage['run']) {
  const fleet = await fleetOf();
  const stages = [
    stage(run, { name: 'asks', picks: { status: 'green', ready: null }, writes: ['ready', 'status'] }),
    stage(() => done({ status: 'green' })),
    stage(() => done({ status: 'merged' }), { name: 'merge', picks: { status: 'green' } }),
  ];
  await fleet.run(stages);
  async function after(...commands) {
    for (const command of commands) await fleet.board.command(1, command, 'ada');
    await fleet.run(stages);
    return fleet.row(1);
  }
  return { ...fleet, after };
}

test.each(['retry', 'skip retry', 'reject retry'])(
  'the cells that come with a question do not take a row past it after %s',
  async (commands) => {
    const { after } = await askedBy(() => review('Is the secret there?', { ready: true }));
    expect(await after(...commands.split(' '))).toMatchObject({ status: 'review', ready: true });
    expect(await after('approve')).toMatchObject({ status: 'merged', ready: true });
  },
);

test('nor do those of a question that an older Drover asked', async () => {
  const { after, db, row } = await askedBy(() => review('Is the secret there?', { ready: true }));
  const { unasked, ...reason } = (await row(1)).reason;
  await db
    .updateTable('rows')
    .set({ reason: JSON.stringify(reason) })
    .execute();
  expect(await after('retry')).toMatchObject({ status: 'review' });
});

test('an approval brings the status that came with the question', async () => {
  const { after } = await askedBy(() => review('Leave it out?', { ready: true, status: 'skipped' }));
  expect(await after('approve')).toMatchObject({ status: 'skipped', ready: true });
});

test('no approval passes a question that cannot be waived', async () => {
  const { after } = await askedBy(() => review({ code: 'no', message: 'Never.', waivable: false }, { ready: true }));
  expect(await after('approve')).toMatchObject({ status: 'review' });
});

test('a verdict that a question overwrote does not come back for the next commit', async () => {
  const fleet = await fleetOf();
  const own = { writes: ['safe', 'change', 'status'], requiredForMerge: ['safe'] };
  await fleet.run([
    stage(() => done({ status: 'green', change: changeAt('first'), safe: true }), own),
    stage(() => review('Still safe?', { safe: false }), { ...own, name: 'asks', picks: { status: 'green' } }),
  ]);
  expect(await fleet.board.command(1, 'retry', 'ada')).not.toHaveProperty('safe');
});
