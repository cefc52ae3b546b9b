import type { Overview } from '../shapes/overview.ts';
import type { Tally } from './tally.ts';

type Times = Pick<Tally, 'addedAt' | 'finishedAt'>;

const POINTS = 60;
const DAY_MS = 24 * 3600_000;
const MIN_FINISHED = 3;
const MIN_RECENT = 10;
/** Any further, and a date would only be a way to say that the rows stand still. */
const HORIZON_MS = 365 * DAY_MS;

const iso = (time: number): string => new Date(time).toISOString();

/** From the first row until now, or until the last row finished. A row that was retried counts as never finished. */
export function burnUp({ addedAt, finishedAt }: Times, now: number): Overview['burnUp'] {
  const [start] = addedAt.items;
  if (start === undefined) return [];
  const complete = finishedAt.items.length === addedAt.items.length;
  const latest = Math.max(finishedAt.items.at(-1) ?? start, addedAt.items.at(-1) ?? start, complete ? start : now);
  const span = Math.max(latest - start, POINTS);
  return Array.from({ length: POINTS + 1 }, (_, index) => {
    const at = start + Math.round((span * index) / POINTS);
    return { at: iso(at), total: addedAt.countUpTo(at), finished: finishedAt.countUpTo(at) };
  });
}

/** At the pace of the latest quarter of the finished rows, measured up to now, so that a stall shows. */
export function forecast({ addedAt, finishedAt }: Times, now: number): Overview['forecast'] {
  const finished = finishedAt.items.length;
  const left = addedAt.items.length - finished;
  if (left === 0 || finished < MIN_FINISHED) return null;
  const recent = Math.min(finished, Math.max(MIN_RECENT, Math.ceil(finished / 4)));
  const since = finishedAt.items[finished - recent - 1] ?? addedAt.items[0] ?? now;
  const msPerRow = Math.max(now - since, 1) / recent;
  if (left * msPerRow > HORIZON_MS) return null;
  return { at: iso(now + left * msPerRow), rowsPerDay: DAY_MS / msPerRow };
}
