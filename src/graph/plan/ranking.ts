import type { Components } from '../components.ts';

interface Ranked {
  obstacle: number;
  /** The files that can move once this one and all before it are out of the way, and not sooner. */
  frees: number;
}

/** Beyond these the order is only by how many files each stands in the way of, as the search is quadratic. */
const MOST_SEARCHED = 300;

/**
 * A file is free once every obstacle at or below it is gone. This takes, again and again, the set of obstacles that
 * frees the most files for its size. `at` gives the component of each obstacle.
 */
export function rankObstacles(
  { members, edges }: Components,
  at: readonly number[],
): { ranked: Ranked[]; held: boolean[] } {
  const needs = members.map(() => 0n);
  for (const [obstacle, component] of at.entries()) (needs[component] as bigint) |= 1n << BigInt(obstacle);
  for (const [component, targets] of edges.entries())
    for (const target of targets) (needs[component] as bigint) |= needs[target] as bigint;
  const held = needs.map((set) => set !== 0n);
  let waiting = tally(needs.map((set, component) => [set, members[component]?.length ?? 0]));
  waiting.delete(0n);

  const ranked: Ranked[] = [];
  while (waiting.size > 0) {
    const sets = [...waiting].map(([set, files]) => ({ set, files, obstacles: onesIn(set) }));
    const byGain = sets.toSorted((a, b) => b.files / b.obstacles.length - a.files / a.obstacles.length);
    for (const { obstacles } of byGain.slice(0, ranked.length < MOST_SEARCHED ? 1 : undefined)) {
      const taken = new Set(ranked.map(({ obstacle }) => obstacle));
      for (const obstacle of obstacles) if (!taken.has(obstacle)) ranked.push({ obstacle, frees: 0 });
    }
    const rank = new Map(ranked.map(({ obstacle }, index) => [obstacle, index]));
    const gone = ranked.reduce((all, { obstacle }) => all | (1n << BigInt(obstacle)), 0n);
    for (const { set, files, obstacles } of sets) {
      if (set & ~gone) continue;
      (ranked[obstacles.reduce((last, each) => Math.max(last, rank.get(each) as number), 0)] as Ranked).frees += files;
    }
    waiting = tally(sets.map(({ set, files }) => [set & ~gone, files]));
    waiting.delete(0n);
  }
  return { ranked, held };
}

function tally(entries: readonly (readonly [bigint, number])[]): Map<bigint, number> {
  const sums = new Map<bigint, number>();
  for (const [set, files] of entries) sums.set(set, (sums.get(set) ?? 0) + files);
  return sums;
}

function onesIn(set: bigint): number[] {
  const digits = set.toString(2);
  const ones: number[] = [];
  for (let at = digits.indexOf('1'); at >= 0; at = digits.indexOf('1', at + 1)) ones.push(digits.length - 1 - at);
  return ones;
}
