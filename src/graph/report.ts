import { componentsOf, dependentsOf, layersOf } from './components.ts';
import { type Graph, type GraphFile, targetOf } from './graph.ts';

export interface FileMetrics {
  path: string;
  /** 0 imports no other source file at run time. The files of a cycle share one. `null` where what it needs is unknown. */
  layer: number | null;
  /** It needs no other source file at run time, and that is known for certain. */
  leaf: boolean;
  complexity: number;
  lines: number;
  /** How many files import it at run time, directly or not. */
  blocks: number;
}

/** What `drover graph --json` prints. */
export interface GraphReport {
  files: string[];
  edges: { from: string; to: string; kind: 'runtime' | 'type' }[];
  unresolved: { from: string; specifier: string }[];
  cycles: string[][];
  /** Those of `files` that are no JavaScript or TypeScript. */
  assets: string[];
  unparsed: { path: string; message: string }[];
  computed: { from: string; text: string }[];
  metrics: FileMetrics[];
}

export function reportOf(graph: Graph): GraphReport {
  const files = [...graph.files.values()];
  const sources = files.filter(({ facts }) => facts);
  const edges = sources.flatMap(edgesOf);
  const indexes = new Map(sources.map(({ path }, index) => [path, index]));
  const imports = sources.map((): number[] => []);
  for (const { from, to, kind } of edges) {
    const target = indexes.get(to);
    if (kind === 'runtime' && target !== undefined) imports[indexes.get(from) as number]?.push(target);
  }
  const components = componentsOf(imports);
  const [layers, dependents] = [layersOf(components), dependentsOf(components)];
  const isCycle = (nodes: readonly number[]): boolean =>
    nodes.length > 1 || Boolean(imports[nodes[0] as number]?.includes(nodes[0] as number));
  return {
    files: files.map(({ path }) => path),
    edges,
    unresolved: sources.flatMap(({ path, links }) => {
      const specifiers = links.filter(({ leads }) => leads.type === 'unresolved').map(({ specifier }) => specifier);
      return [...new Set(specifiers)].map((specifier) => ({ from: path, specifier }));
    }),
    cycles: components.members
      .filter(isCycle)
      .sort((a, b) => b.length - a.length || (a[0] as number) - (b[0] as number))
      .map((nodes) => nodes.map((node) => sources[node]?.path as string)),
    assets: files.flatMap(({ path, facts }) => (facts ? [] : path)),
    unparsed: sources.flatMap(({ path, facts }) => (facts?.error ? { path, message: facts.error } : [])),
    computed: sources.flatMap(({ path, facts }) => (facts?.computed ?? []).map((text) => ({ from: path, text }))),
    metrics: sources.map((file, index) => {
      const component = components.of[index] as number;
      const { complexity = 0, lines = 0 } = file.facts ?? {};
      const known = isKnown(file);
      return {
        ...{ path: file.path, layer: known ? (layers[component] as number) : null },
        ...{ leaf: known && imports[index]?.length === 0, complexity, lines },
        blocks: (dependents[component] as number) + (components.members[component] as number[]).length - 1,
      };
    }),
  };
}

function isKnown({ facts, links }: GraphFile): boolean {
  return !facts?.error && facts?.computed.length === 0 && links.every(({ leads }) => leads.type !== 'unresolved');
}

/** One for each file that it names, which is a runtime edge if any of its imports is. */
function edgesOf({ path, links }: GraphFile): GraphReport['edges'] {
  const kinds = new Map<string, 'runtime' | 'type'>();
  for (const link of links) {
    const to = targetOf(link);
    if (to !== undefined && kinds.get(to) !== 'runtime') kinds.set(to, link.kind);
  }
  return [...kinds].map(([to, kind]) => ({ from: path, to, kind }));
}
