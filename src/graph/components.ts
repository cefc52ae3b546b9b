/** For each node, the nodes that it imports. */
export type Edges = readonly (readonly number[])[];

export interface Components {
  /** Each comes after all that it imports. */
  members: number[][];
  of: Int32Array;
  /** For each, the other components that it imports. */
  edges: number[][];
}

/** Tarjan's strongly connected components, with a stack of its own, as a chain of imports may be of any length. */
export function componentsOf(edges: Edges): Components {
  const order = new Int32Array(edges.length);
  const low = new Int32Array(edges.length);
  const next = new Int32Array(edges.length);
  const of = new Int32Array(edges.length).fill(-1);
  const members: number[][] = [];
  const open: number[] = [];
  let visited = 0;
  for (let start = 0; start < edges.length; start++) {
    const path = order[start] ? [] : [start];
    for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
      if (!order[node]) {
        order[node] = low[node] = ++visited;
        open.push(node);
      }
      const target = edges[node]?.[next[node] as number];
      if (target === undefined) {
        path.pop();
        if (low[node] !== order[node]) continue;
        const component = open.splice(open.lastIndexOf(node));
        for (const member of component) of[member] = members.length;
        members.push(component.sort((a, b) => a - b));
      } else if (!order[target]) path.push(target);
      else {
        if (of[target] === -1) low[node] = Math.min(low[node] as number, low[target] as number);
        next[node] = (next[node] as number) + 1;
      }
    }
  }
  const between = members.map((nodes, own) => {
    const targets = new Set(nodes.flatMap((node) => (edges[node] ?? []).map((target) => of[target] as number)));
    targets.delete(own);
    return [...targets];
  });
  return { members, of, edges: between };
}

/** 0 for a component that imports none, and else one more than the highest that it imports. */
export function layersOf({ edges }: Components): number[] {
  const layers: number[] = [];
  for (const targets of edges)
    layers.push(targets.reduce((high, each) => Math.max(high, (layers[each] as number) + 1), 0));
  return layers;
}

/** Bits of this many nodes are carried through the graph at a time, which bounds the memory. */
const WORDS = 64;

/** For each component, how many nodes outside it import it, directly or not. */
export function dependentsOf({ members, edges }: Components): number[] {
  const counts = members.map((nodes) => -nodes.length);
  const owners = members.flatMap((nodes, component) => nodes.map(() => component));
  const bits = new Int32Array(members.length * WORDS);
  const reached = new Uint8Array(members.length);
  for (let first = 0; first < owners.length; first += WORDS * 32) {
    const batch = owners.slice(first, first + WORDS * 32);
    bits.fill(0);
    reached.fill(0);
    batch.forEach((component, bit) => {
      (bits[component * WORDS + (bit >> 5)] as number) |= 1 << bit;
      reached[component] = 1;
    });
    for (let component = batch.at(-1) as number; component >= 0; component--) {
      if (!reached[component]) continue;
      const from = component * WORDS;
      for (let word = 0; word < WORDS; word++) (counts[component] as number) += onesIn(bits[from + word] as number);
      for (const target of edges[component] ?? []) {
        reached[target] = 1;
        for (let word = 0; word < WORDS; word++) (bits[target * WORDS + word] as number) |= bits[from + word] as number;
      }
    }
  }
  return counts;
}

function onesIn(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** All that `starts` lead to, with them. */
export function reachedFrom<Node>(starts: Iterable<Node>, next: (node: Node) => Iterable<Node>): Set<Node> {
  const reached = new Set(starts);
  for (const node of reached) for (const each of next(node)) reached.add(each);
  return reached;
}
