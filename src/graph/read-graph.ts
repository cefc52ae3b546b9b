import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { readCache, writeCache } from './cache-file.ts';
import { effectsIn } from './effects.ts';
import { factsOf } from './facts.ts';
import { isDeclaration, isSource } from './file-kinds.ts';
import { type Facts, type Graph, type GraphFile, type Import, type Link, targetOf } from './graph.ts';
import type { Listing } from './listing.ts';
import { openResolver, type Resolver, type ResolverOptions } from './resolve/resolver.ts';

export interface GraphOptions extends ResolverOptions {
  cacheFile?: string;
}

/** `inputs` are the files, beyond the listed ones, that the graph was made from. */
export function readGraph(listing: Listing, options: GraphOptions = {}): Graph & { inputs: Set<string> } {
  const { root, paths } = listing;
  const resolver = openResolver(listing, options);
  const known = new Map(readCache<[string, Facts][]>(options.cacheFile));
  const current = new Map<string, Facts>();
  let learnt = false;
  const textOf = (path: string): string => readFileSync(`${root}/${path}`, 'utf8');

  function factsAt(path: string): Facts {
    const text = textOf(path);
    const key = hash('sha1', text, 'base64') + path.slice(path.indexOf('.', path.lastIndexOf('/')));
    learnt ||= !known.has(key);
    const facts = current.get(key) ?? known.get(key) ?? factsOf(path, text);
    current.set(key, facts);
    return facts;
  }

  const files = new Map<string, GraphFile>(paths.filter(isSource).map((path) => [path, { path, links: [] }]));
  // An asset or an ignored file joins the map, and so this loop, once something imports it.
  for (const file of files.values()) {
    if (!isSource(file.path)) continue;
    file.facts = factsAt(file.path);
    file.links = file.facts.imports.flatMap((each) => linkOf(file.path, each, resolver) ?? []);
    for (const path of file.links.map(targetOf)) {
      if (path === undefined || files.has(path)) continue;
      files.set(path, { path, links: [] });
      resolver.inputs.add(`${root}/${path}`);
    }
  }
  for (const file of files.values()) settleReexportedTypes(file, files, resolver);

  return {
    files: new Map([...files].sort(([a], [b]) => (a < b ? -1 : 1))),
    resolve: resolver.resolve,
    inputs: resolver.inputs,
    effectsOf(path) {
      const facts = files.get(path)?.facts;
      if (!facts || facts.error) return [];
      learnt ||= !facts.effects;
      facts.effects ??= effectsIn(path, textOf(path));
      return facts.effects;
    },
    save() {
      if (learnt || current.size !== known.size) writeCache(options.cacheFile, [...current]);
    },
  };
}

function linkOf(from: string, each: Import, resolver: Resolver): Link | undefined {
  const { specifier, how, use } = each;
  const leads = resolver.resolve(from, how === 'url' && !/^[./]|:/.test(specifier) ? `./${specifier}` : specifier, how);
  // A URL may as well name a folder, or a file that only a build makes.
  if (how === 'url' && (leads.type !== 'file' || !/\.\w+$/.test(specifier))) return undefined;
  const kept = use !== 'value' && use !== 'type' && resolver.keptImports(from);
  const runs = use === 'value' || kept === 'all' || kept === use;
  return {
    specifier,
    how,
    use,
    leads,
    names: each.names,
    bare: each.bare,
    kind: runs && !isDeclaration(targetOf({ leads }) ?? '') ? 'runtime' : 'type',
  };
}

/** Only the other file can tell that `export { Props } from` is of a type, which the compiler then drops. */
function settleReexportedTypes(file: GraphFile, files: ReadonlyMap<string, GraphFile>, resolver: Resolver): void {
  function isType(path: string | undefined, name: string, seen: Set<string>): boolean {
    const { facts, links = [] } = files.get(path ?? '') ?? {};
    if (!facts || seen.size === seen.add(`${path} ${name}`).size) return false;
    const named = facts.exports.filter((each) => each.name === name);
    const further = (from: string | undefined, as: string): boolean => {
      const link = links.find(({ specifier }) => specifier === from);
      return link !== undefined && isType(targetOf(link), as, seen);
    };
    if (named.length > 0) return named.every(({ is, from, as }) => is === 'type' || further(from, String(as)));
    return facts.exports.some((each) => each.name === '*' && further(each.from, name));
  }
  for (const link of file.links) {
    const isPassedOn =
      link.names && link.kind === 'runtime' && file.facts?.exports.some(({ from }) => from === link.specifier);
    if (!isPassedOn || resolver.keptImports(file.path) === 'all') continue;
    link.names = link.names?.filter((name) => !isType(targetOf(link), name, new Set()));
    if (link.names?.length === 0) link.kind = 'type';
  }
}
