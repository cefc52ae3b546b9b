import { declaredBy, dottedName, type Node, programOf, targetOf } from 'drover/toolkit';
import type { Monolith } from './monolith.ts';

interface ModuleExports {
  /** Values that the flag chooses. Of a class, or of a name that is a type too, `type` gives the declaration. */
  switched: { name: string; type?: Node }[];
  /** Those that are the same on both sides: literals, enums, and what it only passes on. */
  shared: string[];
  types: string[];
  namespaces: string[];
  hasStar: boolean;
  /** It passes on the whole of a file behind the same flag. */
  starsOfOwn: boolean;
}

const TYPE = /^TS(Interface|TypeAlias)Declaration$/;

/** Tells whether a specifier in `path` names one of these files. */
export const isAmong =
  ({ graph }: Monolith, path: string, files: readonly string[]) =>
  (specifier: string): boolean =>
    files.includes(targetOf({ leads: graph.resolve(path, specifier) }) ?? '');

/** What comes from a file behind the same flag differs between the sides too, and `isOwn` tells which those are. */
export function switchedExportsOf(
  path: string,
  text: string,
  isOwn = (_specifier: string): boolean => false,
): ModuleExports {
  const { body } = programOf(path, text);
  const declarations = body.map((node): Node => ('declaration' in node && node.declaration) || node);
  const exports: ModuleExports = {
    switched: [],
    shared: [],
    types: [],
    namespaces: [],
    hasStar: false,
    starsOfOwn: false,
  };
  const importedTypes = body.flatMap((node) =>
    node.type === 'ImportDeclaration'
      ? node.specifiers.flatMap((each) =>
          [node.importKind, Object(each).importKind].includes('type') ? each.local.name : [],
        )
      : [],
  );

  const fromOwn = body.flatMap((node) =>
    node.type === 'ImportDeclaration' && isOwn(node.source.value) ? node.specifiers.map(({ local }) => local.name) : [],
  );

  function add(name: string, local: string | undefined, given: readonly Node[] = []): void {
    if (fromOwn.includes(local ?? '') && !importedTypes.includes(local ?? ''))
      return void exports.switched.push({ name });
    const own = [...given, ...declarations.filter((node) => local !== undefined && declaredBy(node).includes(local))];
    const values = own.filter((node) => !TYPE.test(node.type) && !Object(node).declare);
    const isLiteral = (node: Node): boolean =>
      node.type === 'VariableDeclaration' &&
      node.kind === 'const' &&
      node.declarations.some(({ id, init }) => dottedName(id) === local && isPrimitive(init));
    if (own.length === 0) exports[importedTypes.includes(local ?? '') ? 'types' : 'shared'].push(name);
    else if (own.some(({ type }) => type === 'TSModuleDeclaration')) exports.namespaces.push(name);
    else if (values.length === 0) exports.types.push(name);
    else if (values.some((node) => node.type === 'TSEnumDeclaration' || isLiteral(node))) exports.shared.push(name);
    else exports.switched.push({ name, type: own.find(({ type }) => TYPE.test(type) || type === 'ClassDeclaration') });
  }

  const seen = new Set<string>();
  // Overloads and merged declarations export one name several times.
  const isNew = (name: string): boolean => seen.size < seen.add(name).size;
  const nameIn = (node: Node): string => dottedName(node) ?? String(Object(node).value);
  for (const node of body) {
    if (node.type === 'ExportAllDeclaration') {
      exports.starsOfOwn ||= node.exportKind !== 'type' && isOwn(node.source.value);
      if (node.exported) exports[node.exportKind === 'type' ? 'types' : 'shared'].push(nameIn(node.exported));
      else exports.hasStar = true;
    } else if (node.type === 'ExportDefaultDeclaration' && isNew('default')) {
      const { declaration } = node;
      if (declaration.type === 'Identifier') add('default', declaration.name);
      else add('default', declaredBy(node)[0], [declaration]);
    } else if (node.type === 'ExportNamedDeclaration') {
      for (const name of declaredBy(node)) if (isNew(name)) add(name, name);
      for (const { local, exported, exportKind } of node.specifiers.filter((each) => isNew(nameIn(each.exported)))) {
        if ([node.exportKind, exportKind].includes('type')) exports.types.push(nameIn(exported));
        else if (node.source && isOwn(node.source.value)) exports.switched.push({ name: nameIn(exported) });
        else add(nameIn(exported), node.source ? undefined : nameIn(local));
      }
    }
  }
  return exports;
}

function isPrimitive(node: Node | null | undefined): boolean {
  if (node?.type === 'TSAsExpression') return isPrimitive(node.expression);
  if (node?.type === 'UnaryExpression') return isPrimitive(node.argument);
  if (node?.type === 'TemplateLiteral') return node.expressions.length === 0;
  return node?.type === 'Literal' && !('regex' in node);
}
