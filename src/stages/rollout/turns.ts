import { closedUntil } from '../../migration/calendar.ts';
import { kindOf, takesTurns } from '../../migration/definition.ts';
import { awaiting, later, type Outcome } from '../../model/outcome.ts';
import { branchOf, isChange, type Row, type Status } from '../../model/row.ts';
import type { StageContext } from '../../model/stage.ts';
import { waitForObjections } from '../objections.ts';
import type { Services } from '../services.ts';
import { waitWhilePaused } from './breaker.ts';
import { type Standing, standingOf } from './tally.ts';
import { earlierWave } from './waves.ts';

type Wait = Outcome<never> | undefined;

const LEASE_WAIT_MS = 250;
const HOUR_MS = 3600_000;
/** When each of the last hour's merges was begun, by row. */
const MERGES = 'drover:merges';
const ENDED: readonly Status[] = ['merged', 'reverted', 'closed', 'skipped', 'done'];

const holdsPlace = ({ tookPlace, status }: Standing): boolean => tookPlace && !ENDED.includes(status);

/** What a row waits for before it opens a pull request. One that is open may always be brought up to date. */
export async function waitToOpen(
  services: Services,
  row: Row,
  context: Pick<StageContext<'branch'>, 'board' | 'save'>,
): Promise<Wait> {
  const { migration, census, pollMs } = services;
  if (!takesTurns(migration, row) || (row.pr && !row.pr.closed)) return undefined;
  const { waves, maxOpen } = migration.rollout ?? {};
  const paused = await waitWhilePaused(services, row, context.board);
  if (paused || (isChange(row) && holdsPlace(standingOf(row)))) return paused;
  const notYet = waves && earlierWave(migration, row, await census.tally());
  if (notYet) return awaiting('turn', pollMs, notYet);
  if (!maxOpen) return undefined;

  const full = async (): Promise<Wait> =>
    (await census.tally()).count(holdsPlace) < maxOpen
      ? undefined
      : awaiting('turn', pollMs, `The most that may be open, ${maxOpen}, are open.`);
  const crowded = await full();
  if (crowded) return crowded;
  if (!(await context.board.lease(`opening:${row.migration}`))) return later(LEASE_WAIT_MS, 'Another row is opening.');
  return (await full()) ?? void (await context.save({ branch: branchOf(row) }));
}

/** What a row that may merge waits for. Once that is nothing, the merge counts towards the hour's cap. */
export async function waitToMerge(services: Services, row: Row, { board }: Pick<StageContext, 'board'>): Promise<Wait> {
  const { migration, census, pollMs } = services;
  const { rollout = {} } = migration;
  if (kindOf(migration, row)?.urgent) return undefined;
  const paused = await waitWhilePaused(services, row, board);
  if (paused) return paused;
  const notYet = rollout.waves && earlierWave(migration, row, await census.tally());
  if (notYet) return awaiting('turn', pollMs, notYet);
  const closed = closedUntil(rollout, new Date());
  if (closed) return awaiting('world', closed.until, closed.why);
  const unheard = await waitForObjections(services, row);
  if (unheard) return unheard;
  const { maxMergesPerHour: cap } = rollout;
  if (!cap) return undefined;

  if (!(await board.lease(`merging:${row.migration}`))) return later(LEASE_WAIT_MS, 'Another row is merging.');
  const recent = Object.entries(((await board.record(MERGES)) ?? {}) as Record<string, number>)
    .filter(([id, at]) => at > Date.now() - HOUR_MS && id !== String(row.id))
    .sort(([, a], [, b]) => b - a);
  const [, blocking] = recent[cap - 1] ?? [];
  if (blocking)
    return awaiting('world', new Date(blocking + HOUR_MS), `The most merges that an hour allows, ${cap}, are used.`);
  await board.setRecord(MERGES, { ...Object.fromEntries(recent), [row.id]: Date.now() });
  return undefined;
}

/** A merge that was refused does not count towards the hour's cap. */
export async function giveBackTurn(row: Row, { board }: Pick<StageContext, 'board'>): Promise<void> {
  const merges = async (): Promise<Record<string, number>> =>
    ((await board.record(MERGES)) ?? {}) as Record<string, number>;
  if (!(await merges())[row.id] || !(await board.lease(`merging:${row.migration}`))) return;
  await board.setRecord(MERGES, { ...(await merges()), [row.id]: undefined });
}
