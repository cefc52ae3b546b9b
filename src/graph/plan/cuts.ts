import { componentsOf, type Edges, reachedFrom } from '../components.ts';

type Cut = readonly [from: number, to: number];

type Cost = (from: number, to: number) => number;

const MAX_SIFTS = 20;

/**
 * Few edges without which no cycle has more than `limit` nodes. The fewest is NP-hard, so this puts the nodes in an
 * order that few edges run against, cuts those, and then gives back each that it can do without.
 */
export function cutsFor(edges: Edges, limit: number, costOf: Cost = () => 1): Cut[] {
  return componentsOf(edges).members.flatMap((nodes) => {
    if (nodes.length <= limit) return [];
    const local = new Map(nodes.map((node, index) => [node, index]));
    const inner = nodes.map((node) => (edges[node] ?? []).flatMap((target) => local.get(target) ?? []));
    const cost: Cost = (from, to) => costOf(nodes[from] as number, nodes[to] as number);
    return cutComponent(inner, limit, cost).map(([from, to]): Cut => [nodes[from] as number, nodes[to] as number]);
  });
}

function cutComponent(edges: Edges, limit: number, costOf: Cost): Cut[] {
  const importers = edges.map((): number[] => []);
  for (const [from, targets] of edges.entries()) for (const to of targets) importers[to]?.push(from);
  const place = sifted(edges, importers, costOf);
  const isForward = (from: number, to: number): boolean => (place[from] as number) < (place[to] as number);
  const kept = edges.map((targets, from) => targets.filter((to) => isForward(from, to)));
  const keptImporters = importers.map((sources, to) => sources.filter((from) => isForward(from, to)));
  const span = ([from, to]: Cut): number => (place[from] as number) - (place[to] as number);
  const against = edges.flatMap((targets, from) =>
    targets.flatMap((to): Cut[] => (isForward(from, to) ? [] : [[from, to]])),
  );
  return against
    .sort((a, b) => costOf(...b) - costOf(...a) || span(a) - span(b))
    .filter(([from, to]) => {
      const below = reachedFrom([to], (node) => kept[node] ?? []);
      const cycle = reachedFrom(below.has(from) ? [from] : [], (node) =>
        (keptImporters[node] ?? []).filter((each) => below.has(each)),
      );
      if (cycle.size > limit) return true;
      kept[from]?.push(to);
      keptImporters[to]?.push(from);
      return false;
    });
}

/** Importers come first. Each node in turn goes to the place among its neighbours that the fewest edges run against. */
function sifted(edges: Edges, importers: Edges, costOf: Cost): number[] {
  let place = edges.map(
    (targets, node) => (importers[node]?.length ?? 0) / (targets.length + (importers[node]?.length ?? 0)),
  );
  for (let sift = 0; sift < MAX_SIFTS; sift++) {
    const order = [...place.keys()].sort((a, b) => (place[a] as number) - (place[b] as number) || a - b);
    place = [];
    for (const [rank, node] of order.entries()) place[node] = rank;
    for (const node of order) {
      const neighbours = [
        ...(edges[node] ?? []).map((target) => ({ at: place[target] as number, costOfPassing: costOf(node, target) })),
        ...(importers[node] ?? []).map((source) => ({
          at: place[source] as number,
          costOfPassing: -costOf(source, node),
        })),
      ].sort((a, b) => a.at - b.at || b.costOfPassing - a.costOfPassing);
      let [cost, least, best] = [0, 0, -1];
      for (const [index, { costOfPassing }] of neighbours.entries()) {
        cost += costOfPassing;
        // Ties go each way in turn, which lets whole runs of nodes drift past one another.
        if (cost < least || (cost === least && sift % 2 === 1 && neighbours[index + 1]?.at !== neighbours[index]?.at))
          [least, best] = [cost, index];
      }
      const [after, before] = [neighbours[best]?.at, neighbours[best + 1]?.at];
      place[node] = ((after ?? (before as number) - 1) + (before ?? (after as number) + 1)) / 2 + node * 1e-9;
    }
  }
  return place;
}
