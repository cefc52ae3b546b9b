import type { Row, Status } from 'drover';
import type { PlacedRow } from 'drover/toolkit';
import { CLEAN_UP, MODULE, type Survey } from './survey.ts';

/** Each merge sends these back to be built again on the new base. */
const UNDER_WAY: readonly Status[] = ['queued', 'baselined', 'verified', 'open', 'green', 'review'];
const NAMED = 3;

/** The rows of one repository as they should now be. `first` is its own row. */
export function placement(first: Row, rows: readonly Row[], survey: Survey, atOnce: number): PlacedRow[] {
  const { target } = first;
  const pending = survey.modules.filter((module) => module.pending);
  const byKey = new Map(rows.map((row) => [row.key, row]));
  const isPrepared = hasLanded(first);
  let room = atOnce - rows.filter(({ kind, status }) => kind === MODULE && UNDER_WAY.includes(status)).length;

  function standingOf(key: string, awaited: Survey['modules']): Pick<PlacedRow, 'state' | 'why' | 'waitsFor'> {
    const waitsFor = ['', ...awaited.map((module) => module.key)].map((other) => ({ target, key: other }));
    const held = (why: string): ReturnType<typeof standingOf> => ({ state: 'held', why, waitsFor });
    if (!isPrepared) return held(`It waits for row ${first.id}, which prepares the repository.`);
    // Nothing shows that a module of an unread build has moved, but its row.
    const open = awaited.filter((module) => module.tool !== 'other' || !hasLanded(byKey.get(module.key)));
    const names = open
      .slice(0, NAMED)
      .map(({ dir }) => dir)
      .join(', ');
    if (open.length > 0) return held(`It waits for ${names}${open.length > NAMED ? ' and others' : ''} to move.`);
    const isWaiting = (byKey.get(key)?.status ?? 'blocked') === 'blocked';
    if (isWaiting && room-- <= 0) return held(`It waits for its turn, as ${atOnce} modules move at once.`);
    return { state: 'free', waitsFor };
  }

  const placed = pending.map(({ key, dir, uses }): PlacedRow => {
    const awaited = pending.filter((other) => uses.includes(other.dir));
    return { target, key, kind: MODULE, cells: { 'plan:title': dir }, ...standingOf(key, awaited) };
  });
  if (survey.hasCopies || survey.needsCopies)
    placed.push({ target, key: CLEAN_UP, kind: CLEAN_UP, ...standingOf(CLEAN_UP, pending) });
  const gone = rows.filter(
    ({ key, kind }) => [MODULE, CLEAN_UP].includes(kind) && !placed.some((row) => row.key === key),
  );
  return [
    ...placed,
    ...gone.map(
      ({ key, kind }): PlacedRow => ({ target, key, kind, state: 'dropped', why: 'Nothing is left for it to move.' }),
    ),
  ];
}

const hasLanded = (row: Row | undefined): boolean => row?.status === 'merged' || row?.reason?.code === 'no-change';
