import { type Failure, type Failures, Inconclusive, nameOfSet, type Step, type Trial } from './trial.ts';

interface Entry<Update> {
  updates: readonly Update[];
  trials: Trial[];
}

/** A check that is flaky without any update must fail this often in a row before a set is red for it. */
const FLAKY_STREAK = 6;
/** How often a set and the baseline are each repeated, to learn whose an unsteady check is. */
const INQUIRY_ROUNDS = 5;
const MAX_TRIALS = 400;

const fails = (trials: readonly Trial[], check: string): number =>
  trials.filter(({ failures }) => failures.has(check)).length;

/**
 * Every trial of one search, and what they say of a set of updates. A set is green only once each check that can pass
 * on the baseline has passed with exactly that set, so no flaky check excuses an update that really breaks it.
 */
export class Logbook<Update extends Step> {
  /** The checks that fail at times, whatever is installed. */
  readonly flaky: Set<string>;
  readonly #run: (updates: readonly Update[]) => Promise<Trial>;
  readonly #entries = new Map<string, Entry<Update>>();
  readonly #judging = new Map<string, Promise<unknown>>();
  #watch: Promise<void> | undefined;
  #count = 0;

  constructor(run: (updates: readonly Update[]) => Promise<Trial>, flaky: Iterable<string> = []) {
    this.#run = run;
    this.flaky = new Set(flaky);
    this.#entryOf([]).trials.push({ failures: new Map(), tested: true });
  }

  get entries(): Entry<Update>[] {
    return [...this.#entries.values()].filter(({ trials }) => trials.length > 0);
  }

  /** What fails with these updates, which is nothing for a green set. It runs only the trials that are still needed. */
  judge(updates: readonly Update[]): Promise<Failures> {
    const key = nameOfSet(updates);
    const judged = (this.#judging.get(key) ?? Promise.resolve()).then(() => this.#judge(updates));
    this.#judging.set(key, judged);
    return judged;
  }

  async isRed(updates: readonly Update[]): Promise<boolean> {
    return (await this.judge(updates)).size > 0;
  }

  /** What the trials so far settle, if they do. */
  known(updates: readonly Update[]): Failures | undefined {
    if (updates.length === 0) return new Map();
    const trials = this.#telling(updates);
    if (trials.length === 0) return undefined;
    const always = [...(trials[0]?.failures ?? [])].filter(([check]) => fails(trials, check) === trials.length);
    const steady = always.filter(([check]) => !this.flaky.has(check));
    if (steady.length > 0) return new Map(steady);
    if (this.#unexplained(updates).length > 0) return undefined;
    return always.length === 0 || trials.length >= FLAKY_STREAK ? new Map<string, Failure>(always) : undefined;
  }

  sideEffectsOf(updates: readonly Update[]): readonly string[] {
    return this.#telling(updates)[0]?.sideEffects ?? [];
  }

  /** One more trial, whatever is known. */
  async repeat(updates: readonly Update[]): Promise<void> {
    if (++this.#count > MAX_TRIALS) throw new Inconclusive(`${MAX_TRIALS} trials did not settle it.`);
    const trial = await this.#run(updates);
    this.#entryOf(updates).trials.push(trial);
    if (updates.length === 0) for (const check of trial.failures.keys()) this.flaky.add(check);
  }

  /** Repeats the baseline until it has shown a flaky check, or has had every chance to. */
  watchBaseline(): Promise<void> {
    this.#watch ??= (async () => {
      while (this.flaky.size === 0 && this.#entryOf([]).trials.length <= INQUIRY_ROUNDS) await this.repeat([]);
    })();
    return this.#watch;
  }

  async #judge(updates: readonly Update[]): Promise<Failures> {
    for (;;) {
      const known = this.known(updates);
      if (known) return known;
      await (this.#unexplained(updates).length > 0 ? this.#inquire(updates) : this.repeat(updates));
    }
  }

  /** A check that fails only at times is the repository's own flake, unless it keeps failing here and never there. */
  async #inquire(updates: readonly Update[]): Promise<void> {
    const open = this.#unexplained(updates);
    const left = (): string[] => open.filter((check) => !this.flaky.has(check));
    for (let round = 0; round < INQUIRY_ROUNDS && left().length > 0; round++) {
      await Promise.all([this.repeat([]), this.repeat(updates)]);
    }
    for (const check of left()) if (fails(this.#telling(updates), check) === 1) this.flaky.add(check);
    for (let round = 0; round < INQUIRY_ROUNDS && left().length > 0; round++) await this.repeat([]);
    const [check] = left();
    if (check === undefined) return;
    const runs = this.#entryOf([]).trials.length;
    throw new Inconclusive(`"${check}" fails at times with updates, and did not in ${runs} runs without.`);
  }

  #unexplained(updates: readonly Update[]): string[] {
    const trials = this.#telling(updates);
    const checks = new Set(trials.flatMap(({ failures }) => [...failures.keys()]));
    return [...checks].filter((check) => !this.flaky.has(check) && fails(trials, check) < trials.length);
  }

  /** Once a set has installed, a failed install was an accident. */
  #telling(updates: readonly Update[]): Trial[] {
    const { trials } = this.#entryOf(updates);
    const tested = trials.filter((trial) => trial.tested);
    return tested.length > 0 ? tested : trials.slice(-1);
  }

  #entryOf(updates: readonly Update[]): Entry<Update> {
    const key = nameOfSet(updates);
    const entry = this.#entries.get(key) ?? { updates, trials: [] };
    this.#entries.set(key, entry);
    return entry;
  }
}
