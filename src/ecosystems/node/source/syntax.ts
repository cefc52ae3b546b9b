import type { SgNode } from '@ast-grep/napi';

export type Syntax = SgNode;

const WRAPPERS = ['parenthesized_expression', 'as_expression', 'satisfies_expression', 'non_null_expression'];

export function is(node: Syntax | null | undefined, ...kinds: string[]): boolean {
  return kinds.includes(String(node?.kind()));
}

export function same(a: Syntax | null | undefined, b: Syntax | null | undefined): boolean {
  return Boolean(a && b && a.id() === b.id());
}

/** The parent, if it is of that kind and has the node in that field. */
export function parentBy(node: Syntax, kind: string, field: string): Syntax | undefined {
  const parent = node.parent();
  return parent && is(parent, kind) && same(parent.field(field), node) ? parent : undefined;
}

/** Offsets into the JavaScript string, in UTF-16 units. */
export function spanOf(node: Syntax): { start: number; end: number } {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}

export function partsOf(node: Syntax | null | undefined): Syntax[] {
  return node?.namedChildren().filter((child) => !is(child, 'comment')) ?? [];
}

export function argumentsOf(call: Syntax): Syntax[] {
  return partsOf(call.field('arguments'));
}

export function operatorOf(node: Syntax | null | undefined): string | undefined {
  return node?.field('operator')?.text();
}

/** The text of a string literal as it is written, with no escape resolved. */
export function stringOf(node: Syntax | null | undefined): string | undefined {
  const plain = is(node, 'string') || (is(node, 'template_string') && !node?.text().includes('${'));
  return plain ? node?.text().slice(1, -1) : undefined;
}

/** The `b` of `a.b`, `a['b']`, `{ b }` and `{ b: c }`. */
export function keyOf(node: Syntax | null | undefined): string | undefined {
  if (!node) return undefined;
  if (is(node, 'member_expression')) return node.field('property')?.text();
  if (is(node, 'subscript_expression')) return stringOf(node.field('index'));
  if (is(node, 'shorthand_property_identifier', 'shorthand_property_identifier_pattern')) return node.text();
  if (is(node, 'object_assignment_pattern')) return keyOf(node.field('left'));
  const key = is(node, 'pair', 'pair_pattern') ? node.field('key') : undefined;
  return is(key, 'computed_property_name') ? stringOf(partsOf(key)[0]) : (stringOf(key) ?? key?.text());
}

/** The expression with the brackets and type assertions around it. */
export function wrapped(node: Syntax): Syntax {
  const parent = node.parent();
  const wraps = is(parent, 'type_assertion') || (is(parent, ...WRAPPERS) && same(partsOf(parent)[0], node));
  return parent && wraps ? wrapped(parent) : node;
}

export function unwrapped(node: Syntax): Syntax {
  const [inner] = is(node, ...WRAPPERS) ? partsOf(node) : [];
  return inner ? unwrapped(inner) : node;
}

/** The call or `new` of which the expression is the callee. */
export function callOf(node: Syntax): Syntax | undefined {
  const callee = wrapped(node);
  return parentBy(callee, 'call_expression', 'function') ?? parentBy(callee, 'new_expression', 'constructor');
}
