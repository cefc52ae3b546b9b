import type { Row } from 'drover';
import { ownersOf, type PlacedRow } from 'drover/toolkit';
import type { Settings } from './options.ts';
import { releaseOf } from './release.ts';
import type { FlagChange } from './set-flags.ts';
import { freeMoves, type Survey } from './survey.ts';
import {
  CELL,
  flagOf,
  isActive,
  isDeclined,
  isUnderWay,
  type Kind,
  keyOf,
  labelOf,
  needsPerson,
  type Unit,
} from './units.ts';

export interface Scene {
  target: string;
  settings: Settings;
  rows: readonly Row[];
  units: readonly Unit[];
  survey: Survey;
  /** The newest version of each package in another repository. */
  versions: ReadonlyMap<string, string>;
}

/** Each is made again on every merge, so more would only burn the gates' time. */
const MAX_IN_REVIEW = 10;
/** Flags that are due gather for this long, while other rows have work. */
const GATHER_MS = 10 * 60_000;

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
        why: 'Its files are gone, stay, or now move in another group.',
      }),
    );
  const releases = units.flatMap((unit) => releaseRow(scene, unit));
  const started = survey.prepared ? startingRows(scene) : [];
  const starts = new Set(started.filter((row) => row.target === target).map(({ key }) => key));
  const freed = (row: PlacedRow): PlacedRow => (starts.has(row.key) ? { ...row, state: 'free' } : row);
  const isNew = ({ key, kind }: PlacedRow): boolean => kind !== 'extract' || !keys.has(key);
  return [...planned.map(freed), ...dropped, ...releases, ...turningOff(scene), ...started.filter(isNew)];
}

function rowFor(target: string, kind: Kind, { name, files }: Pick<Unit, 'name' | 'files'>, cells: object): PlacedRow {
  return {
    target,
    kind,
    key: keyOf(kind, name),
    state: 'free',
    cells: { [CELL.files]: files, files: files.join(', '), ...cells },
  };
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

function releaseRow({ target, survey, settings }: Scene, unit: Unit): PlacedRow[] {
  const { name, files, rows, phase } = unit;
  if (phase === 'declined' && rows.release)
    return [{ ...rowFor(target, 'release', unit, {}), state: 'dropped', why: 'Its extraction was taken back.' }];
  if (phase !== 'releasing') return [];
  const live = survey.percents.get(name) ?? null;
  const percent = live === null ? null : settings.release.setFlag ? releaseOf(rows.release).confirmed : live;
  const cells = {
    [CELL.live]: live,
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

/** Clean-ups come first, as they free other files. */
function startingRows(scene: Scene): PlacedRow[] {
  const { target, settings, rows, units, survey, versions } = scene;
  const changing = rows.filter(({ kind }) => kind !== 'release');
  let slots =
    changing.filter(({ status }) => status === 'review').length < MAX_IN_REVIEW
      ? settings.parallel - changing.filter(isActive).length
      : 0;
  const holdsClaims = ({ phase }: Unit): boolean =>
    ['publishing', 'published', 'extracting', 'cleaning'].includes(phase);
  const claimsOf = (name: string): string[] => survey.prospects.get(name)?.claims ?? [];
  const isStuck = ({ rows: own }: Unit): boolean => Object.values(own).some((row) => row?.status === 'stuck');
  // A stuck row has nothing open that could conflict.
  const claimed = new Set(
    units.filter((unit) => holdsClaims(unit) && !isStuck(unit)).flatMap(({ name }) => claimsOf(name)),
  );
  const started: PlacedRow[] = [];
  function start(name: string, row: PlacedRow): boolean {
    if (slots <= 0 || claimsOf(name).some((claim) => claimed.has(claim))) return false;
    for (const claim of claimsOf(name)) claimed.add(claim);
    slots--;
    return started.push(row) > 0;
  }

  const raise = raising(scene);
  if (raise?.isOverdue) start('', raise.row);
  for (const unit of units) {
    const { name, phase, rows: own } = unit;
    if (phase === 'soaked')
      start(name, {
        ...rowFor(target, 'clean-up', unit, { owners: ownersOf(own.extract) }),
        waitsFor: [own.release as Row],
      });
    if (phase === 'published')
      start('', {
        ...rowFor(target, 'extract', unit, { [CELL.version]: versions.get(own.publish?.target ?? '') }),
        waitsFor: [own.publish as Row],
      });
  }
  const underWay = units.filter(isUnderWay);
  let inFlight = underWay.reduce((sum, { files }) => sum + files.length, 0);
  const taken = new Set(units.filter(({ phase }) => phase !== 'planned').map(({ name }) => name));
  for (const move of freeMoves(survey).filter(({ name }) => !taken.has(name) && survey.prospects.has(name))) {
    if (inFlight > 0 && inFlight + move.files.length > settings.inFlight) continue;
    const { abroad } = survey.prospects.get(move.name) ?? {};
    const { owners } = survey.moves.find(({ name }) => name === move.name) ?? {};
    const row = abroad
      ? rowFor(abroad.repository, 'publish', move, { owners, [CELL.parcel]: abroad.parcel, [CELL.monolith]: target })
      : rowFor(target, 'extract', move, {});
    if (start(move.name, row)) inFlight += move.files.length;
  }
  if (raise && !raise.isOverdue && started.length === 0 && !changing.some(isActive)) start('', raise.row);
  return started;
}

/** The flags that are due rise in one row. */
function raising(scene: Scene): { row: PlacedRow; isOverdue: boolean } | undefined {
  const due = scene.units.flatMap(({ name, files, rows: { release }, phase }) => {
    const [{ wanted, confirmed, wantedAt = 0, anomaly }, from] = [releaseOf(release), scene.survey.percents.get(name)];
    const isDue =
      phase === 'releasing' && release?.status === 'blocked' && !anomaly && from === confirmed && wanted > confirmed;
    return isDue ? { wantedAt, change: { files, from, to: wanted } } : [];
  });
  const [row] = flagRows(
    scene,
    'raise',
    due.map(({ change }) => change),
  );
  return row && { row, isOverdue: due.some(({ wantedAt }) => Date.now() - wantedAt >= GATHER_MS) };
}

/** A release that a person skips or rejects is turned off too. */
function turningOff(scene: Scene): PlacedRow[] {
  const isOff = ({ name, rows: { release } }: Unit): boolean =>
    release !== undefined &&
    (scene.survey.percents.get(name) ?? 0) > 0 &&
    (isDeclined(release) || releaseOf(release).anomaly !== undefined);
  return flagRows(
    scene,
    'turn-off',
    scene.units.filter(isOff).map(({ files }) => ({ files, to: 0 })),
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
  const asked = earlier
    .filter((row) => needsPerson(row) || isDeclined(row))
    .flatMap((row) => (row[CELL.changes] ?? []) as FlagChange[]);
  const fresh = changes.filter(({ files, to }) => !asked.some((each) => each.files[0] === files[0] && each.to === to));
  if (fresh.length === 0) return [];
  const cells = { [CELL.changes]: fresh, files: labelOf(fresh.flatMap(({ files }) => files)) };
  return [{ target, kind, cells, key: `${kind}-${earlier.length + 1}`, state: 'free' }];
}
