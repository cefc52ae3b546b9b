import { describe, expect, test, vi } from 'vitest';
import { changeAt } from '../board/fixture.ts';
import { DroverError } from '../model/errors.ts';
import { done, type Outcome, type Question, review } from '../model/outcome.ts';
import type { Stage } from '../model/stage.ts';
import { type Fleet, fleets, stage } from './fixture.ts';

const fleetOf = fleets();

describe('a stage that fails', () => {
  test('is retried three times, and then its row alone is stuck until a person retries', async () => {
    const fleet = await fleetOf(2);
    const run = vi.fn<Stage['run']>(({ id }) =>
      id === 1 ? Promise.reject(new Error('No route.')) : done({ status: 'done' }),
    );
    await fleet.run([stage(run)]);
    expect(run.mock.calls.filter(([{ id }]) => id === 1)).toHaveLength(4);
    expect(await fleet.statuses()).toEqual(['stuck', 'done']);
    expect((await fleet.row(1)).reason).toMatchObject({
      code: 'stage-failed',
      message: expect.stringContaining('No route.'),
      next: expect.stringContaining('drover retry 1'),
    });
    await fleet.board.command(1, 'retry', 'ada');
    run.mockRejectedValueOnce(new Error('Once more.')).mockReturnValueOnce(done({ status: 'done' }));
    await fleet.run([stage(run)]);
    expect(await fleet.statuses()).toEqual(['done', 'done']);
  });

  test('backs off for longer each time, and holds back the stages after it meanwhile', async () => {
    const fleet = await fleetOf();
    const failing = vi.fn(() => Promise.reject(new Error('No route.')));
    const stages = [stage(failing), stage(() => done({ status: 'merged' }), { name: 'merge' })];
    await fleet.run(stages, { backoffMs: [0, 3600_000] });
    await fleet.run(stages);
    expect(failing).toHaveBeenCalledTimes(2);
    expect(await fleet.statuses()).toEqual(['queued']);
  });

  test.each([
    ['toolchain-missing', new DroverError('toolchain-missing', 'No Node 12.', 'Install it.')],
    ['disk-full', new Error('ENOSPC: no space left on device, write')],
  ])('with the known cause %s is not retried', async (code, error) => {
    const fleet = await fleetOf();
    const run = vi.fn(() => Promise.reject(error));
    await fleet.run([stage(run)]);
    expect(run).toHaveBeenCalledOnce();
    expect((await fleet.row(1)).reason).toMatchObject({ code, next: expect.stringMatching(/then: drover retry 1$/) });
  });

  test('on a row that is already stuck leaves the reason that a person is working from', async () => {
    const fleet = await fleetOf();
    await fleet.write(1, { status: 'stuck', reason: { code: 'regression', message: 'A test fails.' } });
    await fleet.run([stage(() => Promise.reject(new Error('No route.')), { picks: { status: 'stuck' } })]);
    expect((await fleet.row(1)).reason?.code).toBe('regression');
  });
});

describe('a write', () => {
  test.each<[string, Stage['run']]>([
    ['an undeclared cell', () => done({ status: 'done', secret: 1 })],
    ['an undeclared cell with a question', () => review('May I?', { secret: 1 })],
    ['an undeclared cell on the way', (_row, { save }) => save({ secret: 1 }).then(() => done())],
    ["the row's identity", () => done({ target: '/elsewhere' })],
    ['an unknown status', () => done(JSON.parse('{ "status": "finished" }'))],
    ['a risk of 0', () => done(JSON.parse('{ "risk": 0 }'))],
    ['a huge cell', () => done({ log: 'x'.repeat(5 * 1024 * 1024) })],
  ])('of %s is refused whole', async (_, run) => {
    const fleet = await fleetOf();
    const before = await fleet.row(1);
    await fleet.run([stage(run, { writes: ['status', 'target', 'risk', 'log'] })]);
    expect(await fleet.row(1)).toEqual({
      ...{ ...before, status: 'stuck' },
      reason: expect.objectContaining({ code: 'bad-write' }),
    });
  });

  test('that is no outcome stops the row', async () => {
    const fleet = await fleetOf();
    await fleet.run([stage(() => JSON.parse('{ "status": "done" }'))]);
    expect((await fleet.row(1)).reason?.code).toBe('bad-outcome');
  });

  test('gives way to a person who skipped the row meanwhile', async () => {
    const fleet = await fleetOf();
    await fleet.run([stage(({ id }) => fleet.board.command(id, 'skip', 'ada').then(() => done({ status: 'merged' })))]);
    expect(await fleet.statuses()).toEqual(['skipped']);
  });
});

describe('an approval', () => {
  const onGreen = (run: () => Outcome, more?: Partial<Stage>): Stage =>
    stage(run, { picks: { status: 'green' }, writes: ['status', 'change'], ...more });
  const asking = (question: string | Question, more?: Partial<Stage>): Stage =>
    onGreen(() => review(question, { status: 'merged' }), more);

  async function approvedOn(asker: Stage): Promise<Fleet> {
    const fleet = await fleetOf();
    await fleet.write(1, { status: 'green', base: { branch: 'main', commit: 'base-1' }, change: changeAt('head-1') });
    await fleet.run([asker]);
    await fleet.board.command(1, 'approve', 'ada');
    return fleet;
  }

  async function statusAfter(fleet: Fleet, asker: Stage): Promise<string> {
    await fleet.run([asker]);
    return (await fleet.row(1)).status;
  }

  test('lets the question that it answered through', async () => {
    expect(await statusAfter(await approvedOn(asking('Merge?')), asking('Merge?'))).toBe('merged');
  });

  test('of a plan approves no merge', async () => {
    expect(await statusAfter(await approvedOn(asking('This plan?')), asking('Merge?'))).toBe('review');
  });

  test("answers no other stage's question, though the words are the same", async () => {
    expect(await statusAfter(await approvedOn(asking('Go?')), asking('Go?', { name: 'deploy' }))).toBe('review');
  });

  test('covers what the question is about, whatever its words', async () => {
    const about = (risk: number, message: string): Stage => asking({ code: 'risk', message, about: risk });
    expect(await statusAfter(await approvedOn(about(3, 'Merge?')), about(3, 'Land?'))).toBe('merged');
    expect(await statusAfter(await approvedOn(about(3, 'Merge?')), about(4, 'Merge?'))).toBe('review');
  });

  test.each([{ head: 'head-2' }, { base: { branch: 'main', commit: 'base-2' } }])('lapses with %j', async (patch) => {
    const fleet = await approvedOn(asking('Merge?'));
    await fleet.write(1, patch);
    expect(await statusAfter(fleet, asking('Merge?'))).toBe('review');
  });

  test('of a change that came with the question covers that change and no other', async () => {
    const proposing = (head: string): Stage =>
      onGreen(() => review('This change?', { status: 'merged', change: changeAt(head) }));
    expect(await statusAfter(await approvedOn(proposing('head-1')), proposing('head-2'))).toBe('review');
    expect(await statusAfter(await approvedOn(proposing('head-2')), proposing('head-2'))).toBe('merged');
  });

  test('does not stand in for a cause that must go away', async () => {
    const dirty = asking({ code: 'dirty', message: 'The working tree has changes.', waivable: false });
    expect(await statusAfter(await approvedOn(dirty), dirty)).toBe('review');
  });

  test('resumes the row where it was asked, though the stage also picks rows in review', async () => {
    const fleet = await approvedOn(asking('Merge?', { picks: { status: ['green', 'review'] } }));
    expect(await fleet.statuses()).toEqual(['green']);
  });

  test('is not needed once a cause outside the row has gone, which only a real run looks for', async () => {
    const fleet = await fleetOf();
    await fleet.write(1, { status: 'green' });
    await fleet.run([asking({ code: 'auto-merge-off', message: 'Merge?', recheck: true })]);
    const merge = onGreen(() => done({ status: 'merged' }));
    await fleet.run([merge], { dryRun: true });
    expect(await fleet.statuses()).toEqual(['review']);
    expect(await statusAfter(fleet, merge)).toBe('merged');
  });
});
