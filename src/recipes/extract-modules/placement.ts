import { ownersOf, type PlacedRow } from 'drover/toolkit';
import { flagRowOf, turningOff } from './flag-rows.ts';
import { releaseOf } from './release.ts';
import { rowFor, type Scene } from './scene.ts';
import { startingRows } from './starting.ts';
import { CELL, flagOf, isDeclined, keyOf, type Unit } from './units.ts';

/** The board as it should now be. It is plain data, so placing it again does no harm. */
export function placement(scene: Scene): PlacedRow[] {
  const { target, units, survey } = scene;
  const planned = plannedRows(scene);
  const keys = new Set(planned.map(({ key }) => key));
  const dropped = units
    .filter(({ phase, rows }) => phase === 'planned' && !keys.has(rows.extract.key))
    .map(
      ({ rows }): PlacedRow => ({
        target,
        key: rows.extract.key,
        kind: 'extract',
        state: 'dropped',
        why: 'Its files are gone, stay, or now move with others.',
      }),
    );
  const releases = units.flatMap((unit) => releaseRow(scene, unit));
  const started = survey.prepared ? startingRows(scene) : [];
  const starts = new Set(started.filter((row) => row.target === target).map(({ key }) => key));
  const freed = (row: PlacedRow): PlacedRow => (starts.has(row.key) ? { ...row, state: 'free' } : row);
  const isNew = ({ key, kind }: PlacedRow): boolean => kind !== 'extract' || !keys.has(key);
  return [...planned.map(freed), ...dropped, ...releases, ...turningOff(scene), ...started.filter(isNew)];
}

function plannedRows({ target, units, survey: { plan, moves, prepared } }: Scene): PlacedRow[] {
  const phases = new Map(units.map(({ name, phase }) => [name, phase]));
  return plan.moves.flatMap(({ files, after, complexity, blocks, held }, index): PlacedRow[] => {
    const { name = '', owners, package: home } = moves[index] ?? {};
    if (!name || (phases.get(name) ?? 'planned') !== 'planned') return [];
    const waitsFor = after.map((each) => ({ target, key: keyOf('extract', moves[each]?.name ?? '') }));
    const turn = prepared ? 'It can move, and waits for its turn.' : 'It can move once the package has been made.';
    const why = held
      ? 'It waits for a cut that the plan lists.'
      : after.length > 0
        ? 'It waits for what it imports to be moved and cleaned up.'
        : turn;
    return [
      {
        ...rowFor(target, 'extract', { name, files }, { complexity, blocks, owners, package: home }),
        state: 'held',
        why,
        waitsFor,
      },
    ];
  });
}

function releaseRow(scene: Scene, unit: Unit): PlacedRow[] {
  const { target, survey, settings } = scene;
  const { name, files, rows, phase } = unit;
  if (phase === 'declined' && rows.release)
    return [{ ...rowFor(target, 'release', unit, {}), state: 'dropped', why: 'Its extraction was taken back.' }];
  if (phase !== 'releasing') return [];
  const live = survey.percents.get(name) ?? null;
  const percent = live === null ? null : settings.release.setFlag ? releaseOf(rows.release).confirmed : live;
  const flagRow = flagRowOf(scene, unit);
  const cells = {
    [CELL.live]: live,
    [CELL.refusedIn]:
      flagRow && isDeclined(flagRow) ? { row: flagRow.id, attempt: releaseOf(rows.release).began } : null,
    [CELL.drift]: survey.drifts.get(name) ?? null,
    percent,
    flag: live === null ? null : flagOf(files),
    owners: ownersOf(rows.extract),
  };
  const why =
    percent === null || percent === 100
      ? 'It soaks before its clean-up.'
      : `Its flag is at ${percent}%, and rises in steps.`;
  return [{ ...rowFor(target, 'release', unit, cells), state: 'held', why, waitsFor: [rows.extract] }];
}
