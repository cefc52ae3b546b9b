import type { Row } from 'drover';
import type { PlacedRow } from 'drover/toolkit';
import { releaseOf } from './release.ts';
import type { Scene } from './scene.ts';
import type { FlagChange } from './set-flags.ts';
import { CELL, isActive, isDeclined, labelOf, needsPerson, titleOf, type Unit } from './units.ts';

/** Flags that are due gather for this long, while other rows have work. */
export const GATHER_MS = 10 * 60_000;

export const changesOf = (row: Row): FlagChange[] => (row[CELL.changes] ?? []) as FlagChange[];

const isSame = (a: FlagChange, b: FlagChange): boolean =>
  a.files[0] === b.files[0] && a.to === b.to && a.attempt === b.attempt;

/** The latest row that is to give the unit's flag what its release now wants. */
export function flagRowOf({ rows }: Scene, { files, rows: { release } }: Unit): Row | undefined {
  const { wanted, began } = releaseOf(release);
  return rows.findLast((row) => changesOf(row).some((change) => isSame(change, { files, to: wanted, attempt: began })));
}

/** The flags that are due rise in one row. */
export function raising(scene: Scene): { row: PlacedRow; isOverdue: boolean } | undefined {
  const due = scene.units.flatMap(({ name, files, rows: { release }, phase }) => {
    const [{ wanted, confirmed, wantedAt = 0, gathered, anomaly, began }, from] = [
      releaseOf(release),
      scene.survey.percents.get(name),
    ];
    const isDue =
      phase === 'releasing' && release?.status === 'blocked' && !anomaly && from === confirmed && wanted > confirmed;
    return isDue ? { wantedAt, gathered, change: { files, from, to: wanted, attempt: began } } : [];
  });
  if (!due.some(({ gathered }) => gathered)) return undefined;
  const [row] = flagRows(
    scene,
    'raise',
    due.map(({ change }) => change),
  );
  return row && { row, isOverdue: due.some(({ wantedAt }) => Date.now() - wantedAt >= GATHER_MS) };
}

/** A release that a person skips or rejects is turned off too. */
export function turningOff(scene: Scene): PlacedRow[] {
  const isOff = ({ name, rows: { release } }: Unit): boolean =>
    release !== undefined &&
    (scene.survey.percents.get(name) ?? 0) > 0 &&
    (isDeclined(release) || releaseOf(release).anomaly !== undefined);
  return flagRows(
    scene,
    'turn-off',
    scene.units.filter(isOff).map(({ files, rows }) => ({ files, to: 0, attempt: releaseOf(rows.release).began })),
  );
}

function flagRows(
  { target, rows, settings }: Scene,
  kind: 'raise' | 'turn-off',
  changes: readonly FlagChange[],
): PlacedRow[] {
  const earlier = rows.filter((row) => row.kind === kind);
  if (settings.release.setFlag || earlier.some(isActive)) return [];
  // What a person has yet to decide, or has said no to, is not asked again.
  const asked = earlier.filter((row) => needsPerson(row) || isDeclined(row)).flatMap((row) => changesOf(row));
  const fresh = changes.filter((change) => !asked.some((each) => isSame(each, change)));
  if (fresh.length === 0) return [];
  const flagged = fresh.flatMap(({ files }) => files);
  const cells = { [CELL.changes]: fresh, [CELL.title]: titleOf(kind, flagged), files: labelOf(flagged) };
  return [{ target, kind, cells, key: `${kind}-${earlier.length + 1}`, state: 'free' }];
}
