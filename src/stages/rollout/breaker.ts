import { takesTurns } from '../../migration/definition.ts';
import type { Habits } from '../../migration/habits.ts';
import { awaiting, type Outcome } from '../../model/outcome.ts';
import type { Row } from '../../model/row.ts';
import type { StageBoard } from '../../model/stage.ts';
import type { Services } from '../services.ts';
import { type Standing, standingOf, type Tally } from './tally.ts';

export interface Pause {
  why: string;
  at: string;
}

type Records = Pick<StageBoard, 'record' | 'setRecord'>;

const PAUSE = 'drover:pause';
/** What had already happened when a person last resumed. */
const FORGIVEN = 'drover:forgiven';
/** One failure of two is no rate. */
const MIN_ROWS_FOR_RATE = 5;

const PASSED = ['verified', 'open', 'green', 'review', 'merged', 'reverted'];
const COUNTED = {
  anomaly: (row: Standing): boolean => row.health === 'anomaly',
  revert: (row: Standing): boolean => row.isTakenBack,
  failure: (row: Standing): boolean => row.status === 'stuck',
  success: (row: Standing): boolean => PASSED.includes(row.status),
};

export async function storedPause(records: Records): Promise<Pause | undefined> {
  return ((await records.record(PAUSE)) as Pause | null) ?? undefined;
}

export async function pause(records: Records, why: string): Promise<Pause> {
  const paused = { why, at: new Date().toISOString() };
  await records.setRecord(PAUSE, paused);
  return paused;
}

export async function resume(records: Records, rows: readonly Row[]): Promise<void> {
  const past = Object.entries(COUNTED).flatMap(([kind, has]) =>
    rows.filter((row) => has(standingOf(row))).map(({ id }) => `${kind} ${id}`),
  );
  await records.setRecord(FORGIVEN, past);
  await records.setRecord(PAUSE, null);
}

/** Why the migration stands still. The breaker is read off the rows, so no crash between a failure and a pause loses it. */
export async function pauseOf(
  { migration, census }: Pick<Services, 'migration' | 'census'>,
  records: Records,
): Promise<Pause | undefined> {
  const paused = await storedPause(records);
  if (paused || !(migration.watch || migration.rollout?.breaker)) return paused;
  const forgiven = ((await records.record(FORGIVEN)) ?? []) as string[];
  const why = tripped(migration, await census.tally(), forgiven);
  return why ? pause(records, why) : undefined;
}

export function tripped({ rollout, watch }: Habits, tally: Tally, forgiven: readonly string[]): string | undefined {
  const forgivenAs = (kind: keyof typeof COUNTED): number[] =>
    forgiven
      .filter((entry) => entry.startsWith(kind))
      .map((entry) => Number(entry.slice(kind.length)))
      .filter((id) => {
        const standing = tally.standingOf(id);
        return standing && COUNTED[kind](standing);
      });
  const count = (kind: keyof typeof COUNTED): number => tally.count(COUNTED[kind]) - forgivenAs(kind).length;
  const { maxFailures = Infinity, maxFailureRate = 1, maxReverts = Infinity } = rollout?.breaker ?? {};
  const known = new Set(forgivenAs('anomaly'));
  const anomaly = watch && tally.first(known.size + 1, COUNTED.anomaly).find((id) => !known.has(id));
  if (anomaly) return `Row ${anomaly} shows an anomaly since its merge.`;
  const [reverts, failures] = [count('revert'), count('failure')];
  if (reverts > maxReverts) return `Reverts: ${reverts}, and the breaker allows ${maxReverts}.`;
  if (failures > maxFailures) return `Stuck rows: ${failures}, and the breaker allows ${maxFailures}.`;
  const tried = failures + count('success');
  if (tried < MIN_ROWS_FOR_RATE || failures / tried <= maxFailureRate) return undefined;
  return `Stuck rows: ${failures} of ${tried}, and the breaker allows ${Math.round(maxFailureRate * 100)}%.`;
}

/** A revert is what a pause is there to make room for, so it never waits. */
export async function waitWhilePaused(
  services: Services,
  row: Row,
  records: Records,
): Promise<Outcome<never> | undefined> {
  const paused = takesTurns(services.migration, row) && (await pauseOf(services, records));
  if (!paused) return undefined;
  return awaiting(
    'world',
    services.pollMs,
    `The migration is paused. ${paused.why} To go on: drover resume ${row.migration}`,
  );
}
