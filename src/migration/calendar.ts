import { z } from 'zod';

const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

/** When merging is allowed. Whatever is left out does not restrict it. */
export interface Calendar {
  /** An IANA name, such as `Europe/Berlin`. The machine's by default. */
  timeZone?: string;
  /** Hours that span midnight belong to the day on which they start. */
  days?: readonly (typeof DAYS)[number][];
  /** `09:00-16:00`, without its end. It may span midnight. */
  hours?: string;
  /** Whole days: `2026-12-24`, or `2026-12-21..2027-01-04` with both ends. */
  freeze?: readonly string[];
}

interface Closure {
  /** The first moment at which merging is allowed again. */
  until: Date;
  why: string;
}

/** Milliseconds on a wall clock, counted as if it showed UTC. `to` is excluded. */
interface Span {
  from: number;
  to: number;
}

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

export const calendarFields = {
  timeZone: z.string().refine(isTimeZone, 'Expected a time zone, such as "Europe/Berlin" or "UTC"').optional(),
  days: z
    .array(z.enum(DAYS, `Expected one of ${DAYS.join(', ')}`))
    .min(1, 'Name at least one day, or nothing could ever merge')
    .optional(),
  hours: z.string().refine(hoursIn, 'Expected two different times of day, such as "09:00-16:00"').optional(),
  freeze: z
    .array(z.string().refine(datesIn, 'Expected a date, or an earlier and a later one: "2026-12-21..2027-01-04"'))
    .optional(),
};

/** `undefined` when merging is allowed now. Throws for a calendar that `calendarFields` refuses. */
export function closedUntil(calendar: Calendar, now: Date): Closure | undefined {
  const { timeZone, days, hours, freeze } = calendar;
  z.object(calendarFields).parse({ timeZone, days, hours, freeze });
  const { zone, offsetAt } = clockOf(timeZone);
  const closureAt = rulesOf(calendar);

  let at = now.getTime();
  const first = closureAt(at + offsetAt(at));
  if (!first) return undefined;
  for (let closure: typeof first | undefined = first; closure; closure = closureAt(at + offsetAt(at))) {
    const wait = closure.to - (at + offsetAt(at));
    // Far from its end, a closure outlasts any change of the clocks. Near it, one may open or close the window.
    at = wait > 3 * DAY ? at + wait - 2 * DAY : untilClocksChange(offsetAt, at, at + wait);
  }
  const opens = new Date(at + offsetAt(at)).toISOString().slice(0, 16).replace('T', ' ');
  return { until: new Date(at), why: `${first.reason} It may merge from ${opens} (${zone}).` };
}

/** For a wall-clock time: why it is closed, and a time before which it stays so. */
function rulesOf({ days = DAYS, hours, freeze = [] }: Calendar) {
  const open = (hours && hoursIn(hours)) || { from: 0, to: DAY };
  const freezes = freeze.flatMap((text) => datesIn(text) ?? []);
  const weekdayOf = (midnight: number) => DAYS[(new Date(midnight).getUTCDay() + 6) % 7];
  const works = (midnight: number): boolean => days.some((day) => day === weekdayOf(midnight));

  return (wall: number): { reason: string; to: number } | undefined => {
    const frozen = freezes.find(({ from, to }) => from <= wall && wall < to);
    if (frozen) return { reason: 'Merging is frozen.', to: frozen.to };
    const today = Math.floor(wall / DAY) * DAY;
    if ([today - DAY, today].some((day) => works(day) && day + open.from <= wall && wall < day + open.to)) return;
    return {
      reason: works(today) ? `It is outside the hours for merging, ${hours}.` : 'It is not a day for merging.',
      to: today + open.from + (wall < today + open.from ? 0 : DAY),
    };
  };
}

function clockOf(timeZone: string | undefined): { zone: string; offsetAt(at: number): number } {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  return {
    zone: timeZone ?? format.resolvedOptions().timeZone ?? 'UTC',
    offsetAt(at) {
      const [, sign = '+', hours = 0, minutes = 0] = /GMT([+−-])(\d\d):(\d\d)/.exec(format.format(at)) ?? [];
      return (sign === '+' ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
    },
  };
}

/** `to`, or the moment before it at which the clocks change. They never change twice in so few days. */
function untilClocksChange(offsetAt: (at: number) => number, from: number, to: number): number {
  const offset = offsetAt(from);
  if (offsetAt(to) === offset) return to;
  let [before, after] = [from, to];
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if (offsetAt(middle) === offset) before = middle;
    else after = middle;
  }
  return after;
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en-US', { timeZone }));
  } catch {
    return false;
  }
}

function hoursIn(text: string): Span | undefined {
  const times = text.split(/[-–]/).map((time) => /^(\d\d?):([0-5]\d)$/.exec(time.trim()));
  const [from = NaN, to = NaN] = times.map((time) => (Number(time?.[1]) * 60 + Number(time?.[2])) * MINUTE);
  if (times.length !== 2 || !(from < DAY && to <= DAY) || from === to) return undefined;
  return { from, to: to < from ? to + DAY : to };
}

function datesIn(text: string): Span | undefined {
  const dates = text.split('..').map((date) => date.trim());
  if (dates.length > 2 || !dates.every((date) => z.iso.date().safeParse(date).success)) return undefined;
  const [from = NaN, last = from] = dates.map((date) => Date.parse(date));
  return from <= last ? { from, to: last + DAY } : undefined;
}
