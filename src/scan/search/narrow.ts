import type { Logbook } from './logbook.ts';
import { holdsAll, type Step } from './trial.ts';

type Unit<Update> = readonly Update[];

interface Narrowing<Update extends Step> {
  book: Logbook<Update>;
  /** Trials at a time. More than two would buy little time with many more runs. */
  width: number;
  /** Starts what will be needed if this unit turns out to break things alone. */
  lookAhead(unit: Unit<Update>): Promise<unknown>;
}

/**
 * The fewest units of a red set that are red by themselves. The shortest red prefix ends in a unit that is needed. If
 * that is green alone, it is kept, and the units before it are searched for its partner. Nothing where the set proves
 * not to be red after all.
 */
export async function narrow<Update extends Step>(
  narrowing: Narrowing<Update>,
  red: readonly Unit<Update>[],
): Promise<Unit<Update>[] | undefined> {
  const { book, lookAhead } = narrowing;
  const greens = book.entries.map(({ updates }) => updates).filter((updates) => book.known(updates)?.size === 0);
  const unitsOf = (updates: readonly Update[]): Unit<Update>[] => red.filter((unit) => holdsAll(updates, unit));
  const [cleared = []] = greens
    .filter((updates) => unitsOf(updates).flat().length === updates.length)
    .map(unitsOf)
    .sort((a, b) => b.length - a.length);
  let pool = [...cleared, ...red.filter((unit) => !cleared.includes(unit))];
  const needed: Unit<Update>[] = [];
  while (pool.length > 0) {
    const first = needed.length === 0;
    const length = await shortestRed(narrowing, needed.flat(), pool, first ? cleared.length : 0);
    const prefix = [...needed, ...pool.slice(0, length)].flat();
    const unit = pool[length - 1] as Unit<Update>;
    needed.push(unit);
    pool = pool.slice(0, length - 1);
    const [isRed] = await Promise.all([book.isRed(needed.flat()), first && lookAhead(unit)]);
    if (isRed) return needed;
    // A flaky check leads here as well as a pair does, and is found out more cheaply.
    await book.repeat(prefix);
    if (!(await book.isRed(prefix))) return undefined;
  }
  return undefined;
}

/** How many units of the pool it takes, given that `green` of them do not do it and that all do. */
async function shortestRed<Update extends Step>(
  { book, width }: Narrowing<Update>,
  kept: readonly Update[],
  pool: readonly Unit<Update>[],
  green: number,
): Promise<number> {
  let [low, high] = [Math.min(green, pool.length - 1), pool.length];
  while (high - low > 1) {
    const pieces = Math.min(width, 2, high - low - 1) + 1;
    const cuts = Array.from(
      { length: pieces - 1 },
      (_, index) => low + Math.floor(((high - low) * (index + 1)) / pieces),
    );
    const reds = await Promise.all(cuts.map((cut) => book.isRed([...kept, ...pool.slice(0, cut).flat()])));
    high = cuts.find((_, index) => reds[index]) ?? high;
    low = cuts.findLast((cut) => cut < high) ?? low;
  }
  return high;
}
