import { isSource, isStylesheet } from '../file-kinds.ts';
import { type Graph, type Link, targetOf } from '../graph.ts';

/**
 * What a file is to a plan: one to move, one on its way, one that stays in the monolith, one that stays because a build
 * may swap it for another, or part of a package.
 */
export type Role = 'moves' | 'moving' | 'stays' | 'swapped' | 'packaged';

/** Where an imported name really comes from. */
export interface Origin {
  /** The import that names it, in the file `by`. */
  link: Link;
  by: string;
  /** Its name there, or `*` for the whole module. */
  name: string;
  /** A primitive literal, which can move ahead of its file. */
  constant?: boolean;
}

/** Follows names through the files that only pass them on. */
export class Origins {
  readonly #graph: Graph;
  readonly #roleOf?: (path: string) => Role;
  readonly #quiet = new Map<string, boolean>();
  readonly #providers = new Map<string, Map<string, Link | undefined>>();

  /** With no `roleOf`, it follows every name to its end, whatever would be lost on the way. */
  constructor(graph: Graph, roleOf?: (path: string) => Role) {
    this.#graph = graph;
    this.#roleOf = roleOf;
  }

  of(by: string, link: Link, name: string, seen = new Set<string>()): Origin {
    const here = { by, link, name };
    const path = targetOf(link);
    const file = path !== undefined && name !== '*' && this.#looksInto(path) ? this.#graph.files.get(path) : undefined;
    if (!file?.facts?.isModule || seen.size === seen.add(`${path} ${name}`).size) return here;
    const named = file.facts.exports.find((each) => each.name === name && each.is !== 'type');
    if (named && !named.from)
      return named.is === 'constant' && this.#waitsForOthers(file.links) && this.isQuiet(file.path)
        ? { ...here, constant: true }
        : here;
    const onward = named
      ? file.links.find(({ specifier, kind }) => specifier === named.from && kind === 'runtime')
      : this.#providersOf(file.path).get(name);
    // Data and stylesheets may need attributes, which only the file that imports them has.
    const isAsset =
      onward && (targetOf(onward) ? !isSource(String(targetOf(onward))) : /\.(json|css|wasm)$/.test(onward.specifier));
    return onward && !isAsset && this.isQuiet(file.path) ? this.of(file.path, onward, named?.as ?? name, seen) : here;
  }

  /** Whether nothing is lost by not loading it: neither it nor a module that it passes on does anything as it loads. */
  isQuiet(path: string): boolean {
    const known = this.#roleOf ? this.#quiet.get(path) : true;
    if (known !== undefined) return known;
    const family = new Set([path]);
    let quiet = true;
    for (const member of family) {
      const { facts, links = [] } = this.#graph.files.get(member) ?? {};
      const passedOn = new Set(facts?.exports.map(({ from }) => from));
      const runtime = links.filter(({ kind, how }) => kind === 'runtime' && how !== 'dynamic');
      // A component's stylesheet goes where the component goes. A barrel's own would be left behind.
      const hasOwnExports = passedOn.has(undefined) && member !== path;
      const isBare = ({ bare, specifier }: Link): boolean =>
        bare === true && !(hasOwnExports && isStylesheet(specifier));
      quiet &&= !facts?.error && !runtime.some(isBare) && this.#graph.effectsOf(member).length === 0;
      if (!quiet) break;
      for (const link of runtime)
        if (passedOn.has(link.specifier) && targetOf(link)) family.add(targetOf(link) as string);
    }
    this.#quiet.set(path, quiet);
    return quiet;
  }

  /** A package's insides are its own, and what is behind a flag is reached only through the switch. */
  #looksInto(path: string): boolean {
    return ['moves', 'stays'].includes(this.#roleOf?.(path) ?? 'moves');
  }

  /** A file that can move now is better moved whole. */
  #waitsForOthers(links: readonly Link[]): boolean {
    return links.some((link) => {
      const path = targetOf(link) ?? '';
      return link.kind === 'runtime' && isSource(path) && this.#roleOf?.(path) !== 'packaged';
    });
  }

  /** For each name that comes by `export *`, the import that brings it. None where two do, as the name is then in doubt. */
  #providersOf(path: string): Map<string, Link | undefined> {
    const known = this.#providers.get(path);
    if (known) return known;
    const providers = new Map<string, Link | undefined>();
    for (const link of this.#starsOf(path)) {
      const family = new Set([targetOf(link) ?? '']);
      const names = new Set<string>();
      for (const member of family) {
        for (const { name, is } of this.#graph.files.get(member)?.facts?.exports ?? [])
          if (is !== 'type') names.add(name);
        for (const star of this.#starsOf(member)) family.add(targetOf(star) ?? '');
      }
      for (const name of names) if (name !== 'default') providers.set(name, providers.has(name) ? undefined : link);
    }
    this.#providers.set(path, providers);
    return providers;
  }

  #starsOf(path: string): Link[] {
    const { facts, links = [] } = this.#graph.files.get(path) ?? {};
    const stars = new Set(facts?.exports.flatMap(({ name, from, is }) => (name === '*' && is !== 'type' ? from : [])));
    return links.filter(({ specifier, how, names }) => how === 'reexport' && !names && stars.has(specifier));
  }
}
