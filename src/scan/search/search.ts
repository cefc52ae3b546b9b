import type { Bonds } from './bonds.ts';
import { type Case, type Culprit, confirm, isEvident } from './confirm.ts';
import type { Logbook } from './logbook.ts';
import { narrow } from './narrow.ts';
import { rescue } from './rescue.ts';
import { type Failure, type Failures, holdsAll, Inconclusive, type Step, without } from './trial.ts';

export interface Suspicion {
  score: number;
  /** The failure names it. */
  named: boolean;
  /** The failure is of a kind that does not come and go, such as a missing export. */
  certain: boolean;
}

interface SearchOptions<Update extends Step> {
  book: Logbook<Update>;
  bonds: Bonds<Update>;
  suspect(update: Update, failures: Failures): Suspicion;
  threshold: number;
  /** Accept a suspect that reaches the threshold, without a trial of its own. */
  quick: boolean;
  width: number;
}

const SUSPECTS_AT_ONCE = 2;
/** A failure that points at nobody is weak evidence, however few could have caused it. */
const MIN_LINE_UP = 20;
const MAX_OUTAGES = 5;
const MAX_ROUNDS = 1000;

const kindsOf = (failures: Failures): string[] => [...failures.values()].map(({ kind }) => kind);

/** Sorts updates into a set that is green as a whole, and culprits. What it has found stays readable if it throws. */
export class Search<Update extends Step> {
  culprits: Culprit<Update>[] = [];
  /** Set once the search is complete. */
  safe: readonly Update[] | undefined;
  readonly #updates: readonly Update[];
  readonly #options: SearchOptions<Update>;
  #rounds = 0;

  constructor(updates: readonly Update[], options: SearchOptions<Update>) {
    this.#updates = updates;
    this.#options = options;
  }

  async run(): Promise<void> {
    const { book, bonds } = this.#options;
    try {
      while (!this.safe) {
        // Starting again costs nothing for what the logbook has settled.
        const rest = await this.#sort();
        if (!rest || !(await this.#confirmAll())) continue;
        ({ safe: this.safe, culprits: this.culprits } = await rescue({ book, bonds }, rest, this.culprits));
      }
    } catch (error) {
      const evident = this.culprits.filter(
        (culprit) => culprit.standing === 'tried' && isEvident(book, this.#caseAgainst(culprit)),
      );
      for (const culprit of evident) culprit.standing = 'confirmed';
      throw error;
    }
  }

  /** Takes culprits out until the rest is green. Nothing where it has learned that some updates must move together. */
  async #sort(): Promise<readonly Update[] | undefined> {
    const { book, bonds, width } = this.#options;
    this.culprits = [];
    let rest = this.#updates;
    for (;;) {
      if (++this.#rounds > MAX_ROUNDS) throw new Inconclusive('The trials contradict each other.');
      const red = this.#smallestRedIn(rest) ?? rest;
      const failures = await book.judge(red);
      if (failures.size === 0) return rest;
      const units = bonds.unitsOf(red).sort((a, b) => this.#scoreOf(b, failures) - this.#scoreOf(a, failures));
      let found = await this.#trySuspects(units, failures, rest);
      if (found.length === 0) {
        const before = rest;
        const needed = await narrow({ book, width, lookAhead: (unit) => book.judge(without(before, unit)) }, units);
        found = needed ? [await this.#tried(needed)] : [];
      }
      for (const culprit of found) {
        if (await this.#lacksPeers(culprit)) return undefined;
        this.culprits.push(culprit);
        rest = without(rest, culprit.units.flat());
      }
      const outages = this.culprits.filter((culprit) => kindsOf(culprit.failures).includes('outage'));
      if (outages.length > MAX_OUTAGES) throw new Inconclusive('Downloads keep failing.');
    }
  }

  /** Of whole units only. */
  #smallestRedIn(rest: readonly Update[]): readonly Update[] | undefined {
    const { book, bonds } = this.#options;
    if (book.known(rest)?.size === 0) return undefined;
    const units = bonds.unitsOf(rest);
    const isWhole = (updates: readonly Update[]): boolean =>
      units.filter((unit) => holdsAll(updates, unit)).flat().length === updates.length;
    return book.entries
      .map(({ updates }) => updates)
      .filter((updates) => isWhole(updates) && book.known(updates)?.size)
      .sort((a, b) => a.length - b.length)[0];
  }

  async #trySuspects(units: Update[][], failures: Failures, rest: readonly Update[]): Promise<Culprit<Update>[]> {
    const { book, threshold, quick } = this.#options;
    const isCleared = (unit: Update[]): boolean => book.known(unit)?.size === 0;
    const likely = units.filter((unit) => this.#scoreOf(unit, failures) >= threshold && !isCleared(unit));
    if (units.length === 1 || likely.length === 0) return [];
    if (quick && !kindsOf(failures).includes('outage')) {
      return likely
        .slice(0, 1)
        .map((unit) => ({ units: [unit], failures, score: this.#scoreOf(unit, failures), standing: 'accepted' }));
    }
    const suspects = likely.slice(0, SUSPECTS_AT_ONCE);
    const [reds] = await Promise.all([
      Promise.all(suspects.map((unit) => book.isRed(unit))),
      book.judge(without(rest, suspects.flat())),
    ]);
    return Promise.all(suspects.filter((_, index) => reds[index]).map((unit) => this.#tried([unit])));
  }

  async #tried(units: (readonly Update[])[]): Promise<Culprit<Update>> {
    const failures = await this.#options.book.judge(units.flat());
    return { units, failures, score: this.#scoreOf(units.flat(), failures), standing: 'tried' };
  }

  /** An update that cannot be installed may only need those that the package manager complains of. */
  async #lacksPeers({ units, failures: first }: Culprit<Update>): Promise<boolean> {
    const { book, bonds, suspect } = this.#options;
    let [updates, failures] = [units.flat(), first];
    while (kindsOf(failures).includes('install')) {
      const latest = failures;
      const named = bonds
        .unitsOf(without(this.#updates, updates))
        .filter((unit) => unit.some((update) => suspect(update, latest).named));
      if (named.length === 0) return false;
      updates = [...updates, ...named.flat()];
      failures = await book.judge(updates);
      if (failures.size > 0) continue;
      for (const update of units.flat()) for (const other of updates) bonds.add(update, other);
      return true;
    }
    return false;
  }

  /** `false` where one of them turns out to be innocent. */
  async #confirmAll(): Promise<boolean> {
    const confirming = this.culprits.map(async (culprit) => {
      if (culprit.standing !== 'tried') return true;
      const standing = await confirm(this.#options.book, this.#caseAgainst(culprit));
      if (standing !== 'cleared') culprit.standing = standing;
      return standing !== 'cleared';
    });
    return (await Promise.all(confirming)).every(Boolean);
  }

  #caseAgainst(culprit: Culprit<Update>): Case<Update> {
    const { bonds, suspect, threshold } = this.#options;
    const { units, failures, score } = culprit;
    const likely = score >= threshold && units.length === 1;
    const certain =
      kindsOf(failures).some((kind) => kind !== 'test' && kind !== 'boot') ||
      (likely && units.flat().some((update) => suspect(update, failures).certain));
    const lineUp = likely ? 1 : Math.max(bonds.unitsOf(this.#updates).length, MIN_LINE_UP);
    const blames = (failure: Failure): boolean => this.#scoreOf(units.flat(), new Map([['', failure]])) >= threshold;
    return { culprit, certain, lineUp, all: this.culprits, blames: likely ? blames : undefined };
  }

  #scoreOf(unit: readonly Update[], failures: Failures): number {
    return Math.max(...unit.map((update) => this.#options.suspect(update, failures).score));
  }
}
