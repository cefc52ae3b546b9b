import type { Row } from 'drover';
import { ownersOf, type PlacedRow } from 'drover/toolkit';
import { raising } from './flag-rows.ts';
import { rowFor, type Scene } from './scene.ts';
import { type FreeMove, freeMoves } from './survey.ts';
import { CELL, isActive, isUnderWay, type Unit, unitName } from './units.ts';

/** Each is made again on every merge, so more would only burn the gates' time. */
const MAX_IN_REVIEW = 10;

/** Hands out turns, so that few rows run at once, and none that changes what another does. */
class Turns {
  readonly started: PlacedRow[] = [];
  readonly #claimed: Set<string>;
  #slots: number;

  constructor(slots: number, claimed: readonly string[]) {
    this.#slots = slots;
    this.#claimed = new Set(claimed);
  }

  allows(claims: readonly string[]): boolean {
    return this.#slots > 0 && !claims.some((claim) => this.#claimed.has(claim));
  }

  start(row: PlacedRow, claims: readonly string[] = []): void {
    if (!this.allows(claims)) return;
    for (const claim of claims) this.#claimed.add(claim);
    this.#slots--;
    this.started.push(row);
  }
}

/** The rows whose turn it is. Clean-ups come first, as they free other files. */
export function startingRows(scene: Scene): PlacedRow[] {
  const { target, settings, rows, units, survey, versions } = scene;
  const changing = rows.filter(({ kind }) => kind !== 'release');
  const [active, inReview] = [changing.filter(isActive), changing.filter(({ status }) => status === 'review')];
  const claimsOf = ({ name }: Unit): string[] => survey.prospects.get(name)?.claims ?? [];
  // A stuck row has nothing open that could conflict.
  const holdsClaims = ({ phase, rows: own }: Unit): boolean =>
    ['publishing', 'published', 'extracting', 'cleaning'].includes(phase) &&
    !Object.values(own).some((row) => row?.status === 'stuck');
  const slots = inReview.length < MAX_IN_REVIEW ? settings.parallel - active.length : 0;
  const turns = new Turns(slots, units.filter(holdsClaims).flatMap(claimsOf));

  const raise = raising(scene);
  if (raise?.isOverdue) turns.start(raise.row);
  for (const unit of units) {
    const { extract, release, publish } = unit.rows;
    if (unit.phase === 'soaked') {
      const row = rowFor(target, 'clean-up', unit, { owners: ownersOf(extract) });
      turns.start({ ...row, waitsFor: [release as Row] }, claimsOf(unit));
    } else if (unit.phase === 'published') {
      const row = rowFor(target, 'extract', unit, { [CELL.version]: versions.get(publish?.target ?? '') });
      turns.start({ ...row, waitsFor: [publish as Row] });
    }
  }
  startExtractions(scene, turns);
  if (raise && turns.started.length + active.length === 0) turns.start(raise.row);
  return turns.started;
}

function startExtractions({ target, settings, units, survey }: Scene, turns: Turns): void {
  const sizeOf = (some: readonly { files: readonly string[] }[]): number =>
    some.reduce((sum, { files }) => sum + files.length, 0);
  const claimsOf = (some: readonly FreeMove[]): string[] =>
    some.flatMap(({ name }) => survey.prospects.get(name)?.claims ?? []);
  const taken = new Set(units.filter(({ phase }) => phase !== 'planned').map(({ name }) => name));
  const free = new Set(freeMoves(survey).filter(({ name }) => !taken.has(name) && survey.prospects.has(name)));
  let inFlight = sizeOf(units.filter(isUnderWay));
  for (const move of free) {
    const room = settings.inFlight - inFlight;
    if ((inFlight > 0 && move.files.length > room) || !turns.allows(claimsOf([move]))) continue;
    const { abroad, sort } = survey.prospects.get(move.name) ?? {};
    const batch = [move];
    for (const other of sort ? free : []) {
      const isAlike =
        other !== move && survey.prospects.get(other.name)?.sort === sort && `${other.owners}` === `${move.owners}`;
      if (isAlike && sizeOf([...batch, other]) <= Math.min(settings.batch, room) && turns.allows(claimsOf([other])))
        batch.push(other);
    }
    for (const each of batch) free.delete(each);
    const files = batch.flatMap((each) => each.files).sort();
    const unit = { files, name: unitName(files) };
    const cells = {
      owners: move.owners,
      package: move.package,
      complexity: batch.reduce((sum, each) => sum + each.complexity, 0),
    };
    const row = abroad
      ? rowFor(abroad.repository, 'publish', unit, { ...cells, [CELL.parcel]: abroad.parcel, [CELL.monolith]: target })
      : rowFor(target, 'extract', unit, cells);
    turns.start(row, claimsOf(batch));
    inFlight += files.length;
  }
}
