import { type Load, loadsIn, type Node, type Origin, programOf } from 'drover/toolkit';
import MagicString from 'magic-string';
import { Manner, renamed } from './manner.ts';
import type { Monolith } from './monolith.ts';

export type NamedLoad = Load & { specifier: string };

/** Where the names of one statement are to come from. `origin` is absent for what is not followed. */
export type Route = (load: NamedLoad, origin?: Origin, asType?: boolean) => string | undefined;

interface Taken {
  name: string;
  as: string;
  isType: boolean;
  origin?: Origin;
}

/** Replaces specifiers, and nothing else. */
export function respecified(path: string, text: string, route: (load: NamedLoad) => string | undefined): string {
  const edited = new MagicString(text);
  for (const load of namedLoadsIn(path, text)) respecify(edited, load, route(load));
  return edited.toString();
}

/** Also splits each statement whose names only pass through the file that it names. */
export function seenThrough({ graph, origins }: Monolith, path: string, text: string, route: Route): string {
  const edited = new MagicString(text);
  const manner = new Manner(text);
  for (const load of namedLoadsIn(path, text)) {
    const links = graph.files.get(path)?.links.filter(({ specifier }) => specifier === load.specifier) ?? [];
    const taken = takenBy(load.node).map((each): Taken => {
      const link = links.find(({ kind, names }) => kind === 'runtime' && names?.includes(each.name));
      return link && !each.isType ? { ...each, origin: origins.of(path, link, each.name) } : { ...each, isType: true };
    });
    if (!taken.some(({ origin }) => origin && (origin.by !== path || origin.constant))) {
      const isType = taken.length > 0 ? taken.every((each) => each.isType) : links.every(({ kind }) => kind === 'type');
      respecify(edited, load, route(load, undefined, isType && load.how !== 'mention'));
      continue;
    }
    const statements = new Map<string, Taken[]>();
    for (const each of taken) {
      const from = route(load, each.origin, each.isType) ?? load.specifier;
      const head = JSON.stringify([from, each.isType, each.origin?.name === '*' && each.as]);
      statements.set(head, [...(statements.get(head) ?? []), { ...each, name: each.origin?.name ?? each.name }]);
    }
    const verb = load.node.type === 'ImportDeclaration' ? 'import' : 'export';
    const lines = [...statements].map(
      ([head, names]) => `${verb} ${clauseOf(names, verb)} from ${manner.string(JSON.parse(head)[0])};`,
    );
    edited.overwrite(load.node.start, load.node.end, manner.lines(...lines));
  }
  return edited.toString();
}

export const namedLoadsIn = (path: string, text: string): NamedLoad[] =>
  loadsIn(programOf(path, text)).filter((load): load is NamedLoad => load.specifier !== undefined);

function respecify(edited: MagicString, { source, specifier }: NamedLoad, to: string | undefined): void {
  if (to === undefined || to === specifier) return;
  const quote = edited.original.charAt(source.start);
  edited.overwrite(
    source.start + 1,
    source.end - 1,
    to.replace(/[\\'"`$]/g, (mark) =>
      mark === quote || mark === '\\' || (mark === '$' && quote === '`') ? `\\${mark}` : mark,
    ),
  );
}

/** Nothing for a statement that takes the whole module. */
export function takenBy(node: Node): Taken[] {
  const nameIn = (each: Node): string => (each.type === 'Identifier' ? each.name : String(Object(each).value));
  if (node.type === 'ExportNamedDeclaration') {
    return node.specifiers.map(({ local, exported, exportKind }) => ({
      ...{ name: nameIn(local), as: nameIn(exported) },
      isType: [node.exportKind, exportKind].includes('type'),
    }));
  }
  if (node.type !== 'ImportDeclaration' || node.specifiers.some(({ type }) => type === 'ImportNamespaceSpecifier'))
    return [];
  return node.specifiers.map((each) => ({
    ...{ name: each.type === 'ImportSpecifier' ? nameIn(each.imported) : 'default', as: each.local.name },
    isType: [node.importKind, Object(each).importKind].includes('type'),
  }));
}

function clauseOf(names: readonly Taken[], verb: string): string {
  const [first] = names as [Taken];
  const type = first.isType ? 'type ' : '';
  if (first.name === '*') return `* as ${first.as}`;
  if (verb === 'import' && names.length === 1 && first.name === 'default') return type + first.as;
  return `${type}{ ${names.map(({ name, as }) => renamed(name, as)).join(', ')} }`;
}
