import { isDeclaration } from '../file-kinds.ts';
import { type Graph, type GraphFile, type Link, targetOf } from '../graph.ts';
import type { Origin, Origins, Role } from './origins.ts';

export interface Rules {
  roleOf(path: string): Role;
  /** A package in another repository cannot name the monolith's types. */
  typesBlock?: boolean;
}

/** Something that only a person can take out of a file's way. */
export interface Obstacle {
  why: 'cycle' | 'unresolved' | 'computed' | 'unparsed' | 'stays';
  from: string;
  /** The file, the specifier, the expression or the parser's message. */
  to: string;
  /** What it imports from there, unless that is the whole module. */
  names: string[];
}

interface Needs {
  /** The files that must move first, with the names that it takes from each. */
  files: Map<string, string[]>;
  /** Those of them that it re-exports. */
  passedOn: Set<string>;
  obstacles: Obstacle[];
}

/** The origins of all that a link takes. One that takes the whole module, or only types, is not followed. */
function originsOf(origins: Origins, by: string, link: Link): Origin[] {
  const follows = link.kind === 'runtime' && link.names && link.names.length > 0;
  return follows ? (link.names ?? []).map((name) => origins.of(by, link, name)) : [{ by, link, name: '*' }];
}

export function needsOf({ path, facts, links }: GraphFile, graph: Graph, origins: Origins, rules: Rules): Needs {
  const files = new Map<string, string[]>();
  const passedOn = new Set<string>();
  const obstacles = new Map<string, Obstacle>();
  const obstruct = (why: Obstacle['why'], to: string): unknown => obstacles.set(to, { why, to, from: path, names: [] });
  if (facts?.error) obstruct('unparsed', facts.error);
  for (const text of facts?.computed ?? []) obstruct('computed', text);
  for (const own of links) {
    if (own.leads.type === 'unresolved') obstruct('unresolved', own.specifier);
    if (own.kind === 'type' && !rules.typesBlock) continue;
    for (const { link, name, constant } of originsOf(origins, path, own)) {
      const target = targetOf(link);
      if (link.leads.type === 'unresolved') obstruct('unresolved', link.specifier);
      if (target === undefined || target === path || !graph.files.get(target)?.facts) continue;
      if (own.how === 'reexport') passedOn.add(target);
      const role = rules.roleOf(target);
      if (role === 'packaged' || (constant && !rules.typesBlock)) continue;
      if (role === 'stays' || role === 'swapped' || isDeclaration(target)) obstruct('stays', target);
      else files.set(target, [...(files.get(target) ?? []), ...(name === '*' ? [] : [name])]);
    }
  }
  return { files, passedOn, obstacles: [...obstacles.values()] };
}
