import type { Node } from './syntax.ts';

/** Without `!`, `as`, `satisfies` and the like around it. */
export function unwrapped(node: Node | null | undefined): Node | undefined {
  const wraps =
    node && /^(TS(As|NonNull|Satisfies|Instantiation)Expression|TSTypeAssertion|ChainExpression)$/.test(node.type);
  return wraps ? unwrapped(Object(node).expression) : (node ?? undefined);
}

export const isFunction = ({ type }: Node): boolean => /^(Arrow)?Function(Declaration|Expression)$/.test(type);

/** The name that a chain of members starts with. */
export function rootOf(node: Node | null | undefined): string | undefined {
  const inner = unwrapped(node);
  if (inner?.type === 'MemberExpression') return rootOf(inner.object);
  return inner?.type === 'Identifier' ? inner.name : inner?.type === 'ThisExpression' ? 'this' : undefined;
}

/** The names that a pattern binds. */
export function namesIn(wrapped: Node | null): string[] {
  const pattern = unwrapped(wrapped);
  if (pattern?.type === 'Identifier') return [pattern.name];
  if (pattern?.type === 'ObjectPattern')
    return pattern.properties.flatMap((each) => namesIn(each.type === 'Property' ? each.value : each));
  if (pattern?.type === 'ArrayPattern') return pattern.elements.flatMap(namesIn);
  if (pattern?.type === 'AssignmentPattern') return namesIn(pattern.left);
  return pattern?.type === 'RestElement' ? namesIn(pattern.argument) : [];
}

/** The names that a top-level statement declares, imports aside. */
export function declaredBy(statement: Node): string[] {
  const node = ('declaration' in statement && statement.declaration) || statement;
  if (node.type === 'VariableDeclaration') return node.declarations.flatMap(({ id }) => namesIn(id));
  return /Declaration$/.test(node.type) && 'id' in node && node.id?.type === 'Identifier' ? [node.id.name] : [];
}
