import { Source } from './source.ts';
import { is, partsOf, type Syntax, same, spanOf, unwrapped } from './syntax.ts';
import { isExported, type Variable } from './variables.ts';

/** A declaration can go if its value is got with no effect. */
const PLAIN_VALUE = /^(require\(['"][\w:/]+['"]\)|[\w$]+)(\.\w+)*$/;
const LISTS = ['object_pattern', 'named_imports', 'import_clause', 'variable_declaration', 'lexical_declaration'];

/** Drops the imports and aliases that a rewrite has left unused, as a linter or a missing export would fail on them. */
export function withoutUnused(
  before: Source,
  text: string,
  uses: readonly { node: Syntax; holder?: Variable }[],
): string {
  const names = new Set(uses.flatMap(({ node, holder }) => namesBehind(before, holder?.declarations[0] ?? node)));
  let source = new Source(before.path, text);
  for (;;) {
    const span = [...names]
      .flatMap((name) => source.variables.named(name))
      .filter((variable) => variable.reads.length + variable.writes.length === 0 && !isExported(variable))
      .flatMap(({ declarations }) => declarations.map((name) => removalOf(name, source.text)))
      .find(Boolean);
    if (!span) return source.text;
    source = new Source(before.path, source.text.slice(0, span.start) + source.text.slice(span.end));
  }
}

/** The names through which a value came: `isDate`, `alias` and `util`, after `alias = util` and `{ isDate } = alias`. */
function namesBehind(source: Source, node: Syntax, names: string[] = []): string[] {
  const mention = unwrapped(node);
  const owner = mention.field('object');
  if (owner) return namesBehind(source, owner, names);
  const name = mention.text();
  if (!is(mention, 'identifier', 'shorthand_property_identifier_pattern') || names.includes(name)) return names;
  const [declaration] = source.variables.of(mention).declarations;
  const value = declaration
    ?.ancestors()
    .find((each) => is(each, 'variable_declarator'))
    ?.field('value');
  return value ? namesBehind(source, value, [...names, name]) : [...names, name];
}

function removalOf(node: Syntax, text: string): { start: number; end: number } | undefined {
  const parent = node.parent();
  if (!parent) return undefined;
  if (is(node, 'variable_declaration', 'lexical_declaration', 'import_statement'))
    return is(parent, 'program', 'statement_block') ? withItsLine(node, text) : undefined;
  if (is(parent, 'variable_declarator'))
    return PLAIN_VALUE.test(parent.field('value')?.text() ?? '') ? removalOf(parent, text) : undefined;
  if (is(parent, 'pair_pattern', 'import_specifier', 'namespace_import', 'import_require_clause', 'import_statement'))
    return removalOf(parent, text);
  if (!is(parent, ...LISTS)) return undefined;

  const items = partsOf(parent);
  // The rest would gain the property.
  if (items.some((item) => is(item, 'rest_pattern'))) return undefined;
  const index = items.findIndex((item) => same(item, node));
  const [previous, next] = [items[index - 1], items[index + 1]];
  if (next) return { start: spanOf(node).start, end: spanOf(next).start };
  return previous ? { start: spanOf(previous).end, end: spanOf(node).end } : removalOf(parent, text);
}

function withItsLine(statement: Syntax, text: string): { start: number; end: number } | undefined {
  const { start, end } = spanOf(statement);
  const indent = /(?<=^\uFEFF?|\n)[ \t]*$/.exec(text.slice(0, start))?.[0];
  const rest = /^[ \t]*(\r?\n|$)/.exec(text.slice(end))?.[0];
  // Where the next statement opens with a bracket, this one's semicolon may be all that parts it from the one before.
  if (/^\s*[([`]/.test(text.slice(end)) && !/(^|[;{])\s*$/.test(text.slice(0, start))) return undefined;
  if (indent === undefined || rest === undefined) return { start, end };
  const blankBefore = /(^\uFEFF?|\n\r?\n)$/.test(text.slice(0, start - indent.length));
  const blankAfter = (blankBefore && /^\r?\n/.exec(text.slice(end + rest.length))?.[0]) || '';
  return { start: start - indent.length, end: end + rest.length + blankAfter.length };
}
