import { loadsIn } from './loads.ts';
import { type Reference, referencesTo } from './references.ts';
import type { Source } from './source.ts';
import { argumentsOf, is, keyOf, operatorOf, parentBy, partsOf, type Syntax, stringOf } from './syntax.ts';
import { valuesOf } from './values.ts';

const PASSES_ON = [
  ...['arguments', 'array', 'arrow_function', 'assignment_expression', 'export_specifier', 'export_statement'],
  ...['object', 'pair', 'return_statement', 'spread_element', 'variable_declarator', 'field_definition'],
];
/** Many objects have these, so they count only on one that is named like the module. */
const PLAIN_WORD = /^([a-z]+|[A-Z][a-z]+)$/;
const DEFINITIONS: [kind: string, field: string][] = [
  ['function_declaration', 'name'],
  ['method_definition', 'name'],
  ['variable_declarator', 'name'],
  ['pair', 'key'],
];

/**
 * Guesses by name, for a module that went where `referencesTo` cannot follow: into a call, an object, an export or a
 * computed member, in this file or in one that it imports.
 */
export function escapedReferences(source: Source, apis: readonly string[]): Reference[] {
  const members = apis.filter((api) => /^(?!global)\w+\.\w+$/.test(api));
  const files = [source, ...source.imported];
  const modules = new Set(members.map((api) => api.split('.')[0] ?? ''));
  return [...modules].flatMap((module) => {
    const own = members.filter((api) => api.startsWith(`${module}.`));
    const places = escapesOf(source, module);
    const named = own.filter((api) => source.text.includes(nameOf(api)));
    const isLoose = named.length > 0 && files.some((file) => escapesOf(file, module).length > 0);
    const guesses = (isLoose ? named : [])
      .filter((api) => !files.some((file) => defines(file, nameOf(api))))
      .flatMap((api) => bearers(source, module, nameOf(api)).map((node) => ({ api, node, certain: false })));
    const all = [...guesses, ...places.flatMap((node) => computed(source, node, own))];
    return [...new Map(all.map((guess) => [guess.node.id(), guess])).values()];
  });
}

function nameOf(api: string): string {
  return api.slice(api.indexOf('.') + 1);
}

const known = new WeakMap<Source, Map<string, Syntax[]>>();

function escapesOf(source: Source, module: string): Syntax[] {
  if (!new RegExp(`['"\`](node:)?${module}['"\`]`).test(source.text)) return [];
  const byModule = known.get(source) ?? new Map<string, Syntax[]>();
  known.set(source, byModule);
  const earlier = byModule.get(module);
  if (earlier) return earlier;
  const places = loadsIn(source)
    .filter((load) => load.module === module && /^export\s*(\*|\{\s*default\b)/.test(load.node.text()))
    .map(({ node }) => node);
  referencesTo(source, [`${module}.*`], (node, path) => {
    const isLost = is(node, 'subscript_expression') || is(node.parent(), ...PASSES_ON);
    if (path === module && isLost) places.push(node);
  });
  byModule.set(module, places);
  return places;
}

/** `util['is' + type]` may be any member that starts so. One of them stands for all. */
function computed(source: Source, node: Syntax, apis: readonly string[]): Reference[] {
  const keys = is(node, 'subscript_expression') ? valuesOf(source, node.field('index')) : [];
  return keys.flatMap((key) => {
    const whole = stringOf(key);
    const isJoined = operatorOf(key) === '+' || is(key, 'template_string');
    const start = whole === undefined && isJoined ? /^['"`](\w+)/.exec(key.text())?.[1] : undefined;
    const api = apis.find((each) => (start ? nameOf(each).startsWith(start) : nameOf(each) === whole));
    return api ? { api, node: key, certain: false } : [];
  });
}

/** The members, patterns, imports and strings of that name that may belong to the module. */
function bearers(source: Source, module: string, name: string): Syntax[] {
  return source.words(name).flatMap((word) => {
    const node = is(word, 'shorthand_property_identifier_pattern') ? word : word.parent();
    if (!node) return [];
    if (is(node, 'string')) return PLAIN_WORD.test(name) ? [] : node;
    const owner = ownerOf(node);
    if (!owner || (node.field('name')?.text() ?? keyOf(node)) !== name) return [];
    const isNamesake = new RegExp(`${module}\\w*['")]*$`, 'i').test(owner.text());
    if (PLAIN_WORD.test(name) && !isNamesake) return [];
    return valuesOf(source, owner).every(isForeign) && !isNamesake ? [] : node;
  });

  /** A global such as `Buffer`, `util.types`, or a package such as lodash. */
  function isForeign(value: Syntax): boolean {
    if (keyOf(value) === 'types' || keyOf(value) === 'Buffer') return true;
    let from = value.field('function')?.text() === 'require' ? argumentsOf(value)[0] : value;
    if (is(value, 'identifier')) {
      const [declaration] = source.variables.of(value).declarations;
      if (!declaration) return true;
      from = specifierAround(declaration);
    }
    return /^(?!~|@\/)[\w@]/.test(stringOf(from) ?? '');
  }
}

function ownerOf(node: Syntax): Syntax | undefined {
  if (is(node, 'member_expression')) return node.field('object') ?? undefined;
  if (is(node, 'import_specifier')) return specifierAround(node);
  const pattern = is(node.parent(), 'object_pattern') ? node.parent() : undefined;
  return pattern ? (parentBy(pattern, 'variable_declarator', 'name')?.field('value') ?? pattern) : undefined;
}

function specifierAround(node: Syntax): Syntax | undefined {
  const statement = node.ancestors().find((each) => is(each, 'import_statement'));
  return partsOf(statement).find((part) => is(part, 'string'));
}

/** Whether the file has a function, a method or a property of that name. */
export function defines(source: Source, name: string): boolean {
  return source.words(name).some((word) => {
    const member = parentBy(word, 'member_expression', 'property');
    const definition = member
      ? parentBy(member, 'assignment_expression', 'left')
      : DEFINITIONS.map(([kind, field]) => parentBy(word, kind, field)).find(Boolean);
    // `isDate = util.isDate` only hands it on.
    return definition !== undefined && keyOf(definition.field('value') ?? definition.field('right')) !== name;
  });
}
