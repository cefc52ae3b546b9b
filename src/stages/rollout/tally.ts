import { isChange, isTakenBack, type Row } from '../../model/row.ts';

/** All that waves, caps and the breaker ask about a row. */
export interface Standing extends Pick<Row, 'status' | 'risk' | 'health'> {
  /** A person may have set the cell. Whatever is no number goes last. */
  wave?: number;
  /** A row takes its place by saving its branch, before it pushes, so that a crash cannot lose count. */
  tookPlace: boolean;
  hasLanded: boolean;
  isTakenBack: boolean;
}

interface Cohort {
  standing: Standing;
  /** In ascending order. */
  ids: number[];
}

export function standingOf(row: Row): Standing {
  const { status, risk, health, wave, branch, pr } = row;
  return {
    ...{ status, risk, health, wave: wave === undefined || typeof wave === 'number' ? wave : Infinity },
    tookPlace: branch !== undefined && !pr?.closed,
    hasLanded: pr?.landed !== undefined,
    isTakenBack: isTakenBack(row),
  };
}

/** A migration's changes, grouped by their standing. Each row asks about all the others, and groups are few. */
export class Tally {
  readonly #cohorts = new Map<string, Cohort>();
  readonly #cohortOf = new Map<number, Cohort>();

  constructor(rows: readonly Row[]) {
    for (const row of rows) this.update(row);
  }

  update(row: Row): void {
    if (!isChange(row)) return;
    const left = this.#cohortOf.get(row.id)?.ids;
    left?.splice(placeIn(left, row.id), 1);
    const standing = standingOf(row);
    const key = JSON.stringify(standing);
    const cohort = this.#cohorts.get(key) ?? { standing, ids: [] };
    cohort.ids.splice(placeIn(cohort.ids, row.id), 0, row.id);
    this.#cohorts.set(key, cohort);
    this.#cohortOf.set(row.id, cohort);
  }

  standings(): Standing[] {
    return this.#where(() => true).map(({ standing }) => standing);
  }

  standingOf(id: number): Standing | undefined {
    return this.#cohortOf.get(id)?.standing;
  }

  count(test: (standing: Standing) => boolean, { before = Infinity } = {}): number {
    return this.#where(test).reduce((sum, { ids }) => sum + placeIn(ids, before), 0);
  }

  /** The lowest ids. */
  first(most: number, test: (standing: Standing) => boolean): number[] {
    const firsts = this.#where(test).flatMap(({ ids }) => ids.slice(0, most));
    return firsts.sort((a, b) => a - b).slice(0, most);
  }

  #where(test: (standing: Standing) => boolean): Cohort[] {
    return [...this.#cohorts.values()].filter(({ standing, ids }) => ids.length > 0 && test(standing));
  }
}

/** How many of the ids are lower than this one. */
function placeIn(ids: readonly number[], id: number): number {
  let [low, high] = [0, ids.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ids[middle] ?? id) < id) low = middle + 1;
    else high = middle;
  }
  return low;
}
