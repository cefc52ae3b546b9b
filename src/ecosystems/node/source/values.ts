import type { Source } from './source.ts';
import { is, keyOf, operatorOf, parentBy, partsOf, type Syntax, unwrapped } from './syntax.ts';

const ASSIGNMENTS = ['assignment_expression', 'assignment_pattern', 'object_assignment_pattern'];

/** The expressions that a value may come from, through `||`, `?:`, variables, defaults and object literals. */
export function valuesOf(source: Source, value: Syntax | null | undefined, seen = new Set<number>()): Syntax[] {
  if (!value || seen.has(value.id())) return [];
  seen.add(value.id());
  const node = unwrapped(value);
  const origins = originsOf(source, node, seen);
  return origins.length > 0 ? origins.flatMap((origin) => valuesOf(source, origin, seen)) : [node];
}

function originsOf(source: Source, node: Syntax, seen: Set<number>): Syntax[] {
  if (is(node, 'ternary_expression')) return partsOf(node).slice(1);
  if (/^(\|\||\?\?)$/.test(operatorOf(node) ?? '')) return partsOf(node);
  if (is(node, 'pair')) return partsOf(node).slice(1);
  if (is(node, 'member_expression')) {
    const objects = valuesOf(source, node.field('object'), new Set(seen)).filter((owner) => is(owner, 'object'));
    return objects.flatMap(partsOf).filter((entry) => keyOf(entry) === keyOf(node));
  }
  if (!is(node, 'identifier', 'shorthand_property_identifier')) return [];
  const { declarations, writes } = source.variables.of(node);
  return [...declarations, ...writes].flatMap((name) => givenTo(name) ?? []);
}

/** What a declaration, an assignment or a default gives to the name. */
export function givenTo(name: Syntax): Syntax | undefined {
  const declaration = parentBy(name, 'variable_declarator', 'name') ?? parentBy(name, 'required_parameter', 'pattern');
  const assignment = ASSIGNMENTS.map((kind) => parentBy(name, kind, 'left')).find(Boolean);
  return declaration?.field('value') ?? assignment?.field('right') ?? undefined;
}
