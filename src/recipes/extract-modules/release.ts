import { defineStage, done, later, type Row, review, type Stage, type StageContext, stuck } from 'drover';
import { awaiting, type Outcome, planningOf } from 'drover/toolkit';
import type { Release } from './options.ts';
import { CELL, filesOf, flagOf } from './units.ts';

interface ReleaseState {
  /** Percentages: the step that is due, and the one that users are known to have. */
  wanted: number;
  confirmed: number;
  /** Each step that has been confirmed. */
  reached?: number[];
  wantedAt?: number;
  /** It has waited for other flags that are due at about the same time. */
  gathered?: boolean;
  /** When this attempt began. */
  began?: number;
  anomaly?: string;
}

/** How the present step has fared. It changes with every reading, so it is a record and no cell. */
interface Watch {
  step: string;
  healthyMs: number;
  readAt: number;
  healthy: boolean;
  streaks: number[];
  trouble?: string;
}

type Context = StageContext<'status' | typeof CELL.release>;
type Conduct = (row: Row, context: Context) => Promise<Outcome<never> | undefined>;

const MINUTE = 60_000;
/** Time in which Drover read no probe does not count, and nor does a longer gap between two readings. */
const LONGEST_GAP_MS = 15 * MINUTE;
/** A run without `--watch` stays for no longer a wait. */
const SHORT_MS = 30_000;
const MOMENT_MS = 500;

export const releaseOf = (row: Row | undefined): ReleaseState =>
  (row?.[CELL.release] as ReleaseState | undefined) ?? { wanted: 0, confirmed: 0 };

/** Raises a flag step by step while the probes are healthy, has it turned off when they are not, and ends after the soak. */
export function releaseStage(settings: Release, conduct: Conduct): Stage {
  return defineStage({
    name: 'release',
    picks: { status: ['blocked', 'queued'], kind: 'release' },
    writes: ['status', CELL.release],
    publishes: true,
    run: (row, context) =>
      row.status === 'queued' ? done({ status: 'blocked' }) : advance(settings, row, context, conduct),
  });
}

async function advance(
  settings: Release,
  row: Row,
  context: Context,
  conduct: Conduct,
): Promise<Outcome<'status' | 'reason' | typeof CELL.release>> {
  const { steps, stepMinutes, soakMinutes, everySeconds, setFlag } = settings;
  const { pollMs, isPaused } = planningOf(context);
  const state = releaseOf(row);
  const flag = row[CELL.live] === undefined ? undefined : flagOf(filesOf(row));
  const live = !flag ? 100 : setFlag ? state.confirmed : Number(row[CELL.live]);
  const stop = (code: string, message: string, next: string) =>
    stuck(code, message, { next, cells: { [CELL.release]: null } });
  async function moveOn(changes: Partial<ReleaseState>): Promise<Outcome<never>> {
    const reached = [...(state.reached ?? []), ...(changes.confirmed ? [changes.confirmed] : [])];
    await context.save({ [CELL.release]: { began: Date.now(), ...state, ...changes, reached } });
    await conduct(row, context);
    return later(0, '');
  }

  const refused = row[CELL.refusedIn] as { row: number; attempt?: number } | undefined;
  if (refused && refused.attempt === state.began && live !== state.wanted) {
    const message =
      `${state.anomaly ?? ''} Its flag stays at ${live}%, as a person said no to row ${refused.row}.`.trim();
    return stop(
      'flag-declined',
      message,
      'To go on from there: drover retry {row}. To turn it off for good: drover skip {row}',
    );
  }
  if (state.anomaly) {
    if (!flag)
      return stop(
        'anomaly',
        `${state.anomaly} It moved with no flag.`,
        'Revert its extraction, or go on with: drover retry {row}',
      );
    if (setFlag) await setFlag(flag, 0);
    else if (live > 0)
      return (await conduct(row, context)) ?? awaiting('turn', pollMs, 'Its flag is being turned off.');
    return stop(
      'flag-turned-off',
      `${state.anomaly} Its flag is off again.`,
      'To release it again from the first step: drover retry {row}',
    );
  }
  if (flag && live < state.confirmed) {
    return stop(
      'flag-lowered',
      `Somebody lowered its flag from ${state.confirmed}% to ${live}%.`,
      'To go on from there: drover retry {row}',
    );
  }
  if (flag && live > state.confirmed) return moveOn({ confirmed: live, wanted: Math.max(live, state.wanted) });
  if (state.began === undefined) return moveOn({});
  if (flag && setFlag && state.wanted > live) {
    const drifted = { code: 'implementations-differ', message: `${row[CELL.drift]} Raise its flag all the same?` };
    if (row[CELL.drift] && !context.approved(drifted)) return review(drifted);
    // Throws if this process has lost the row, as its flag may have been turned off since.
    await context.save({ [CELL.release]: state });
    await setFlag(flag, state.wanted);
    return moveOn({ confirmed: state.wanted });
  }

  const watch = await observe(settings, row, context, `${state.began} ${live}`);
  const isAnomaly = watch.streaks.some((streak) => streak >= settings.failures);
  if (isAnomaly && live > 0)
    return moveOn({ wanted: 0, anomaly: `A probe fails${flag ? ` with the flag at ${live}%` : ''}. ${watch.trouble}` });
  const leftMs = (live === 0 ? 0 : live === 100 ? soakMinutes : stepMinutes) * MINUTE - watch.healthyMs;
  const nextReadingMs = settings.probes.length > 0 ? watch.readAt + everySeconds * 1000 - Date.now() : Infinity;
  if (!watch.healthy) {
    const why = `It goes on once the probes are healthy. ${watch.trouble}`;
    return watch.streaks.some((streak) => streak > 0) && !isAnomaly
      ? later(nextReadingMs, why)
      : awaiting('world', nextReadingMs, why);
  }
  if (state.wanted > live && !state.gathered) {
    const gatherMs =
      Number(state.wantedAt) + Math.max(Math.min(everySeconds * 1000, stepMinutes * MINUTE), MOMENT_MS) - Date.now();
    return gatherMs > 0 ? later(gatherMs, '') : moveOn({ gathered: true });
  }
  if (state.wanted > live)
    return (
      (await conduct(row, context)) ??
      awaiting('turn', Math.min(pollMs, nextReadingMs), `Its flag is about to rise to ${state.wanted}%.`)
    );
  if (leftMs > 0) {
    const [pauseMs, why] = [
      Math.min(leftMs, nextReadingMs),
      live === 100 ? 'It soaks.' : `It stays at ${live}% for ${stepMinutes} minutes.`,
    ];
    return leftMs <= SHORT_MS ? later(pauseMs, why) : awaiting('world', pauseMs, why);
  }
  if (live === 100) return done({ status: 'done' });
  if (await isPaused()) return awaiting('world', Math.min(pollMs, nextReadingMs), 'The migration is paused.');
  return moveOn({ wanted: steps.find((step) => step > live) ?? 100, wantedAt: Date.now(), gathered: false });
}

/** Reads the probes, unless that was done a moment ago: readings in quick succession would make a blip an anomaly. */
async function observe({ probes, everySeconds }: Release, row: Row, context: Context, step: string): Promise<Watch> {
  const name = `release:${row.id}`;
  const stored = (await context.board.record(name)) as Watch | undefined;
  const last = stored?.step === step ? stored : undefined;
  if (last && probes.length > 0 && Date.now() - last.readAt < everySeconds * 1000) return last;
  const planning = planningOf(context);
  const commit = probes.length > 0 ? ((await planning.head(row.target))?.commit ?? '') : '';
  const at = new Date(releaseOf(row).began ?? Date.now());
  const readings = await Promise.all(probes.map((probe) => planning.probe(probe, { at, commit })));
  const failing = readings.filter(({ state }) => state !== 'healthy');
  const gapMs = last?.healthy && failing.length === 0 ? Date.now() - last.readAt : 0;
  const watch: Watch = {
    ...{ step, readAt: Date.now(), healthy: failing.length === 0 },
    healthyMs: (last?.healthyMs ?? 0) + (probes.length === 0 || gapMs <= LONGEST_GAP_MS ? gapMs : 0),
    streaks: readings.map(({ state }, index) => (state === 'unhealthy' ? (last?.streaks[index] ?? 0) + 1 : 0)),
    trouble: failing.map(({ name: probe, detail }) => `${probe}: ${detail}`).join(' '),
  };
  await context.board.setRecord(name, watch);
  return watch;
}
