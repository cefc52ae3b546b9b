import { builtinModules } from 'node:module';
import type { Source } from './source.ts';
import { argumentsOf, is, keyOf, parentBy, partsOf, type Syntax, stringOf } from './syntax.ts';

/** A place that loads a module: a call, or an `import` or `export` statement. */
interface Load {
  /** Without `node:`, and with `fs/promises` as `fs.promises`, the other way to reach it. */
  module: string;
  node: Syntax;
  /** It asks a bundle for the module by its number. */
  isBundled?: boolean;
}

/** Asking the parser for these alone spares a bundle's thousands of other calls. */
const BUILT_IN = `^.(node:.+|_stream_\\w+|${builtinModules.join('|')}).$`;

const known = new WeakMap<Source, Load[]>();

export function loadsIn(source: Source): Load[] {
  const earlier = known.get(source);
  if (earlier) return earlier;
  const direct = directLoads(source);
  const loads = [...direct, ...bundledLoads(source, direct)];
  known.set(source, loads);
  return loads;
}

/** Whether it is all that a module of a bundle exports, so that `loadsIn` knows who gets it. */
export function isBundledLoad(node: Syntax): boolean {
  return bundleIdOf(node) !== undefined;
}

/** webpack and ncc wrap each of Node's modules: `3837: (module) => { module.exports = require('util') }`. */
function bundleIdOf(load: Syntax): Syntax | undefined {
  const assignment = parentBy(load, 'assignment_expression', 'right');
  if (keyOf(assignment?.field('left')) !== 'exports') return undefined;
  const wrapper = load.ancestors().find((node) => is(node, 'pair', 'method_definition'));
  const [id] = partsOf(wrapper);
  return is(id, 'number', 'string') ? id : undefined;
}

function bundledLoads(source: Source, direct: readonly Load[]): Load[] {
  const modules = new Map(direct.map(({ node, module }) => [bundleIdOf(node)?.text(), module]));
  modules.delete(undefined);
  if (modules.size === 0) return [];
  // A minifier leaves the bundle's `require` a letter or two.
  const callee = { field: 'function', kind: 'identifier', regex: '^(__\\w+_require_\\w+|[\\w$]{1,2})$' };
  const ids = [...modules.keys()].map((id) => id?.replace(/[^\w"']/g, '.'));
  const list = { field: 'arguments', regex: `^.(/\\*.*\\*/ )?(${ids.join('|')}).$` };
  return source.root
    .findAll({ rule: { kind: 'call_expression', all: [{ has: callee }, { has: list }] } })
    .flatMap((node) => {
      const module = modules.get(argumentsOf(node)[0]?.text());
      return module ? { node, module, isBundled: true } : [];
    });
}

function directLoads(source: Source): Load[] {
  const statements = source.all('import_statement', 'export_statement').flatMap((node) => {
    if (/^(import|export)\s+type\s+(?!from\b)/.test(node.text())) return [];
    const clause = partsOf(node).find((part) => is(part, 'import_require_clause'));
    return { node, specifier: stringOf((clause ?? node).field('source')) };
  });
  const calls = source.root
    .findAll({
      rule: { kind: 'arguments', has: { any: [{ kind: 'string' }, { kind: 'template_string' }], regex: BUILT_IN } },
    })
    .flatMap((list) => parentBy(list, 'call_expression', 'arguments') ?? [])
    .filter((call) => isLoader(source, call.field('function')))
    .map((node) => ({ node, specifier: stringOf(argumentsOf(node)[0]) }));
  return [...statements, ...calls].flatMap(({ node, specifier }) => {
    const module = specifier?.replace(/^node:/, '').replace(/^sys$/, 'util');
    return module && /^\w+(\/\w+)?$/.test(module) ? { node, module: module.replace('/', '.') } : [];
  });
}

function isLoader(source: Source, callee: Syntax | null): boolean {
  if (!callee) return false;
  if (is(callee, 'import') || keyOf(callee) === 'getBuiltinModule' || makesRequire(callee)) return true;
  if (!is(callee, 'identifier')) return callee.text() === 'module.require';
  // The second is what esbuild makes of the first.
  const named = /^(__)?require$/.test(callee.text());
  if (!named && !source.text.includes('createRequire')) return false;
  // A `require` of the file's own, such as a browser bundle's, does not lead to Node's modules.
  const [declaration] = source.variables.of(callee).declarations;
  if (!declaration || callee.text() === '__require') return named;
  return makesRequire(parentBy(declaration, 'variable_declarator', 'name')?.field('value'));
}

function makesRequire(node: Syntax | null | undefined): boolean {
  return is(node, 'call_expression') && /createRequire\w*\)?$/.test(node?.field('function')?.text() ?? '');
}
