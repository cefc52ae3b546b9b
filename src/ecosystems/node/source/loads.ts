import type { Source } from './source.ts';
import { argumentsOf, is, keyOf, parentBy, partsOf, type Syntax, stringOf } from './syntax.ts';

/** A place that loads a module: a call, or an `import` or `export` statement. */
export interface Load {
  /** Without `node:`, and with `fs/promises` as `fs.promises`, the other way to reach it. */
  module: string;
  node: Syntax;
}

export function loadsIn(source: Source): Load[] {
  const statements = source.all('import_statement', 'export_statement').flatMap((node) => {
    if (/^(import|export)\s+type\s+(?!from\b)/.test(node.text())) return [];
    const clause = partsOf(node).find((part) => is(part, 'import_require_clause'));
    return { node, specifier: stringOf((clause ?? node).field('source')) };
  });
  const calls = source.root
    .findAll({ rule: { kind: 'arguments', has: { any: [{ kind: 'string' }, { kind: 'template_string' }] } } })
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
