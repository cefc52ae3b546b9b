import fc from 'fast-check';
import { expect, test } from 'vitest';
import { componentsOf, dependentsOf, reachedFrom } from './components.ts';
import { cutsFor } from './plan/cuts.ts';
import { rankObstacles } from './plan/ranking.ts';

const SEEDED = { seed: 7, numRuns: 150 };
const graphs = fc
  .integer({ min: 1, max: 25 })
  .chain((size) => fc.array(fc.uniqueArray(fc.nat(size - 1), { maxLength: 4 }), { minLength: size, maxLength: size }))
  .map((edges) => edges.map((targets, node) => targets.filter((target) => target !== node)));
const reach = (edges) => edges.map((_, node) => reachedFrom([node], (each) => edges[each]));
const without = (edges, cuts) =>
  edges.map((targets, from) => targets.filter((to) => !cuts.some(([a, b]) => a === from && b === to)));
const largest = (edges) => Math.max(...componentsOf(edges).members.map(({ length }) => length));

test('components and dependents agree with plain reachability', () => {
  const property = fc.property(graphs, (edges) => {
    const [components, reached] = [componentsOf(edges), reach(edges)];
    const dependents = dependentsOf(components);
    for (const [node, component] of components.of.entries()) {
      const above = [...edges.keys()].filter((other) => reached[other].has(node));
      const inCycle = above.filter((other) => reached[node].has(other));
      expect([components.members[component], dependents[component]]).toEqual([inCycle, above.length - inCycle.length]);
    }
  });
  fc.assert(property, SEEDED);
});

test('a chain of 50,000 imports overflows no stack', () => {
  const dependents = dependentsOf(
    componentsOf(Array.from({ length: 50_000 }, (_, node) => (node < 49_999 ? [node + 1] : []))),
  );
  expect([dependents[0], dependents.at(-1)]).toEqual([49_999, 0]);
});

test('the cuts leave no large cycle, and none of them can be spared', () => {
  const property = fc.property(graphs, fc.integer({ min: 1, max: 5 }), (edges, limit) => {
    const cuts = cutsFor(edges, limit);
    expect(largest(without(edges, cuts))).toBeLessThanOrEqual(limit);
    for (const spared of cuts)
      expect(
        largest(
          without(
            edges,
            cuts.filter((cut) => cut !== spared),
          ),
        ),
      ).toBeGreaterThan(limit);
  });
  fc.assert(property, SEEDED);
});

test('each obstacle frees exactly as many files as its rank says', () => {
  const property = fc.property(graphs, fc.array(fc.nat(), { maxLength: 6 }), (edges, picks) => {
    const [components, reached] = [componentsOf(edges), reach(edges)];
    const nodes = picks.map((pick) => pick % edges.length);
    const { ranked } = rankObstacles(
      components,
      nodes.map((node) => components.of[node]),
    );
    const freeAfter = (count) =>
      reached.filter((below) => ranked.slice(count).every(({ obstacle }) => !below.has(nodes[obstacle]))).length;
    expect(ranked.map(({ obstacle }) => obstacle).sort()).toEqual([...nodes.keys()]);
    expect(ranked.map(({ frees }) => frees)).toEqual(ranked.map((_, index) => freeAfter(index + 1) - freeAfter(index)));
  });
  fc.assert(property, SEEDED);
});
