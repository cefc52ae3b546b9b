import { isBundledLoad, loadsIn } from './loads.ts';
import type { Source } from './source.ts';
import { argumentsOf, callOf, is, keyOf, operatorOf, parentBy, partsOf, type Syntax, same, wrapped } from './syntax.ts';
import { isAssignedOnce, isExported } from './variables.ts';

export interface Reference {
  api: string;
  /** Where the API is named: a member expression, a property of a pattern, a specifier, a global or a load. */
  node: Syntax;
  /** False where it may be something else, as when a variable on the way is assigned twice. */
  certain: boolean;
}

const INTEROP = /^_*(interop\w*|importDefault|importStar|toESM)$|\.__import(Default|Star)$|^[\w$]+\.n$/;
const VISITS_ITEMS = /^(forEach|map|flatMap|filter|find|findLast|some|every|sort|toSorted)$/;
const KEEPS_ITEMS = /^(filter|sort|toSorted|slice|reverse|toReversed)$/;

/**
 * Follows values through one file, from where a module or a global enters it. An API is a path: `util.isDate`,
 * `global.navigator`. The step `()` is a call's result, `(1)` the second parameter of its callback, and `[]` an item.
 * The root `~res` is any variable or member named `res`, and `*` is anything. `onLost` hears where a trail ends.
 */
export function referencesTo(
  source: Source,
  apis: readonly string[],
  onLost?: (node: Syntax, path: string) => void,
): Reference[] {
  const found = new Map<number, Reference>();
  const seen = new Set<string>();
  const leadsOn = (path: string): boolean => apis.some((api) => api.startsWith(`${path}.`));

  /** Records the node if the path is complete, and otherwise says whether to go on from it. */
  function visit(node: Syntax, api: string, certain: boolean): boolean {
    const key = `${node.id()} ${api} ${certain}`;
    if (seen.has(key)) return false;
    seen.add(key);
    if (apis.includes(api) && !found.get(node.id())?.certain) found.set(node.id(), { api, node, certain });
    return leadsOn(api);
  }

  function reach(node: Syntax, path: string, certain: boolean): void {
    if (visit(node, path, certain)) follow(node, path, certain);
  }

  function follow(value: Syntax, path: string, certain: boolean): void {
    const node = wrapped(value);
    const parent = node.parent();
    if (!parent) return;
    const fills = (field: string): boolean => same(parent.field(field), node);
    const call = is(parent, 'arguments') ? parent.parent() : undefined;

    if (is(parent, 'await_expression')) follow(parent, path, certain);
    else if (call && INTEROP.test(call.field('function')?.text() ?? '')) follow(call, path, certain);
    else if (is(parent, 'member_expression', 'subscript_expression') && fills('object')) member(parent, path, certain);
    else if (is(parent, 'for_in_statement') && fills('right')) bind(parent.field('left'), `${path}.[]`, certain);
    else if (is(parent, 'variable_declarator') && fills('value')) bind(parent.field('name'), path, certain);
    else if (/assignment_(expression|pattern)$/.test(String(parent.kind())) && fills('right')) {
      // In a bundle, every module has a `module.exports` of its own.
      if (isBundledLoad(node)) return;
      if (is(parent.field('left'), 'member_expression', 'subscript_expression')) onLost?.(node, path);
      bind(parent.field('left'), path, certain && is(parent, 'assignment_expression'));
      follow(parent, path, certain);
    } else if (
      is(parent, 'ternary_expression') ? !fills('condition') : /^(\|\||\?\?|&&)$/.test(operatorOf(parent) ?? '')
    )
      follow(parent, path, false);
    else if (callOf(node)) {
      follow(parent, `${path}.()`, certain);
      // webpack's default import is a function that gives the module.
      if (/^\w+$/.test(path)) follow(parent, path, false);
      for (const [at, name] of callbackParameters(parent).entries()) bind(name, `${path}.(${at})`, certain);
    } else onLost?.(node, path);
  }

  function member(node: Syntax, path: string, certain: boolean): void {
    const key = keyOf(node) ?? '[]';
    const call = callOf(node);
    if (key === '[]') onLost?.(node, path);
    if (call && key === 'then') bind(callbackParameters(call)[0], path, certain);
    if (call && VISITS_ITEMS.test(key)) bind(callbackParameters(call)[0], `${path}.[]`, certain);
    if (call && KEEPS_ITEMS.test(key)) follow(call, path, certain);
    if (call && /^(find|findLast|at|pop|shift)$/.test(key)) follow(call, `${path}.[]`, certain);
    reach(node, step(path, key), certain);
  }

  function bind(target: Syntax | null | undefined, path: string, certain: boolean): void {
    if (!target || !leadsOn(path) || !visit(target, path, certain)) return;
    if (is(target, 'identifier', 'shorthand_property_identifier_pattern')) {
      const variable = source.variables.of(target);
      if (isExported(variable)) onLost?.(target, path);
      for (const read of variable.reads) follow(read, path, certain && isAssignedOnce(variable));
    } else if (is(target, 'assignment_pattern')) bind(target.field('left'), path, false);
    else if (is(target, 'member_expression')) {
      const alike = source.members(keyOf(target) ?? '').filter((node) => node.text() === target.text());
      for (const node of alike) follow(node, path, false);
    } else if (is(target, 'array_pattern')) for (const item of partsOf(target)) bind(item, `${path}.[]`, certain);
    else for (const part of is(target, 'object_pattern') ? partsOf(target) : []) property(part, path, certain);
  }

  function property(node: Syntax, path: string, certain: boolean): void {
    if (is(node, 'rest_pattern')) bind(partsOf(node)[0], path, false);
    const inner = step(path, keyOf(node) ?? '[]');
    if (apis.includes(inner)) visit(node, inner, certain);
    else bind(localOf(node), inner, certain);
  }

  function imported(node: Syntax, path: string): void {
    if (is(node, 'identifier')) bind(node, path, true);
    else if (is(node, 'import_specifier', 'export_specifier')) {
      const inner = step(path, node.field('name')?.text() ?? '');
      if (/^type\s+(?!as\s)/.test(node.text()) || !visit(node, inner, true)) return;
      if (is(node, 'import_specifier')) bind(localOf(node), inner, true);
    } else for (const part of partsOf(node)) imported(part, path);
  }

  for (const { module, node, isBundled } of loadsIn(source)) {
    if (is(node, 'call_expression')) reach(node, module, !isBundled);
    else if (visit(node, module, true)) imported(node, module);
  }
  const globals = apis.flatMap((api) => /^global\.(\w+)/.exec(api)?.[1] ?? []);
  for (const name of new Set(['global', 'globalThis', 'process', ...globals])) {
    const path = step('global', name);
    if (!leadsOn(path) && !apis.includes(path)) continue;
    for (const { declarations, reads, writes } of source.variables.named(name)) {
      if (declarations.length === 0) for (const node of [...reads, ...writes]) reach(node, path, true);
    }
  }
  for (const name of new Set(apis.flatMap((api) => /^~(\w+)/.exec(api)?.[1] ?? []))) {
    for (const node of [...source.variables.mentions(name), ...source.members(name)]) follow(node, `~${name}`, false);
  }
  for (const api of apis.filter((each) => each.startsWith('*.'))) {
    for (const node of source.members(api.slice(2))) visit(node, api, false);
  }
  return [...found.values()].sort((a, b) => a.node.range().start.index - b.node.range().start.index);
}

/** What a specifier or a pattern's property is bound to, or the name that an expression is declared as. */
export function localOf(node: Syntax): Syntax | undefined {
  if (is(node, 'shorthand_property_identifier_pattern')) return node;
  if (is(node, 'import_specifier')) return partsOf(node).at(-1);
  if (is(node, 'pair_pattern')) return node.field('value') ?? undefined;
  return parentBy(wrapped(node), 'variable_declarator', 'value')?.field('name') ?? undefined;
}

function step(path: string, key: string): string {
  if (key === 'default') return path;
  if (path === 'global' && /^(global|globalThis|process)$/.test(key)) return key.replace('This', '');
  return `${path}.${key}`;
}

function callbackParameters(call: Syntax): Syntax[] {
  const callback = argumentsOf(call).findLast((node) => is(node, 'arrow_function', 'function_expression'));
  const single = callback?.field('parameter');
  return single ? [single] : partsOf(callback?.field('parameters')).map((node) => node.field('pattern') ?? node);
}
