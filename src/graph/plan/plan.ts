import { componentsOf, dependentsOf, layersOf } from '../components.ts';
import { isDeclaration } from '../file-kinds.ts';
import type { Graph } from '../graph.ts';
import { cutsFor } from './cuts.ts';
import { needsOf, type Obstacle, type Rules } from './needs.ts';
import { Origins } from './origins.ts';
import { rankObstacles } from './ranking.ts';

const DEFAULT_MAX_GROUP = 8;
/** To cut a re-export is to rewrite all who use it, which is no small cut. */
const REEXPORT_COST = 100;

/** A file, or a small cycle that moves as one. */
export interface Move {
  files: string[];
  /** The moves that come first, by their place in the list. Each is earlier. */
  after: number[];
  layer: number;
  complexity: number;
  /** How many files wait for it, directly or not. */
  blocks: number;
  /** It, or a move before it, waits for a cut. */
  held: boolean;
}

export interface PlannedCut extends Obstacle {
  /** The files that this cut frees, once those before it in the list are made. */
  frees: number;
}

/** The order in which all files can move once the cuts are made. */
export interface Plan {
  moves: Move[];
  cuts: PlannedCut[];
}

export function planMoves(graph: Graph, rules: Rules & { maxGroup?: number }): Plan {
  const origins = new Origins(graph, rules.roleOf);
  const files = [...graph.files.values()].filter(
    ({ path, facts }) => facts && !isDeclaration(path) && ['moves', 'moving'].includes(rules.roleOf(path)),
  );
  const indexes = new Map(files.map(({ path }, index) => [path, index]));
  const pathAt = (index: number): string => files[index]?.path as string;
  const needs = files.map((file) => needsOf(file, graph, origins, rules));
  const edges = needs.map((each) => [...each.files.keys()].map((path) => indexes.get(path) as number));

  const obstacles = needs.flatMap((each) => each.obstacles);
  const costOf = (from: number, to: number): number => (needs[from]?.passedOn.has(pathAt(to)) ? REEXPORT_COST : 1);
  for (const [from, to] of cutsFor(edges, rules.maxGroup ?? DEFAULT_MAX_GROUP, costOf)) {
    const names = needs[from]?.files.get(pathAt(to)) ?? [];
    obstacles.push({ names, why: 'cycle', from: pathAt(from), to: pathAt(to) });
    edges[from] = (edges[from] ?? []).filter((target) => target !== to);
  }
  const components = componentsOf(edges);
  const [layers, dependents] = [layersOf(components), dependentsOf(components)];
  const { ranked, held } = rankObstacles(
    components,
    obstacles.map(({ from }) => components.of[indexes.get(from) as number] as number),
  );
  return {
    moves: components.members.map((nodes, index) => ({
      files: nodes.map(pathAt),
      after: components.edges[index] ?? [],
      layer: layers[index] as number,
      complexity: nodes.reduce((sum, node) => sum + (files[node]?.facts?.complexity ?? 0), 0),
      blocks: dependents[index] as number,
      held: held[index] as boolean,
    })),
    cuts: ranked.map(({ obstacle, frees }) => ({ ...(obstacles[obstacle] as Obstacle), frees })),
  };
}

export function describeCut({ why, from, to, names }: Obstacle): string {
  const taken = names.length > 0 ? `${names.slice(0, 3).join(', ')}${names.length > 3 ? ', …' : ''} from ` : '';
  return {
    cycle: `${from} imports ${taken}${to}, which closes a large cycle`,
    stays: `${from} imports ${to}, which stays in the monolith`,
    unresolved: `${from} imports ${to}, which leads nowhere`,
    computed: `${from} has an import that is computed: ${to}`,
    unparsed: `${from} does not parse. ${to.replace(/\.$/, '')}`,
  }[why];
}
