import { type Node, type ParseResult, type ParserOptions, type Program, parseSync, visitorKeys } from 'oxc-parser';
import { type TransformOptions, transformSync } from 'oxc-transform';
import { isDeclaration, isTypeScript } from './file-kinds.ts';
import { MAX_NESTING, nestsTooDeeply } from './nesting.ts';

export type { Node, Program };

type Dialect = Required<Pick<ParserOptions, 'lang' | 'sourceType'>>;

export interface Parsed {
  result: ParseResult;
  dialect: Dialect;
}

export class SyntaxProblem extends Error {}

const MAX_MEGABYTES = 5;

/**
 * Throws a `SyntaxProblem`. Reading `result.program` costs several times as much as this does. Where it will not be
 * read, the `js` form is quicker, as oxc writes the tree out in any case.
 */
export function parse(path: string, text: string, astType?: 'js'): Parsed {
  if (text.length > MAX_MEGABYTES * 2 ** 20) throw new SyntaxProblem(`It is over ${MAX_MEGABYTES} MB.`);
  if (/^\ufffd{2}|^.\0.\0/s.test(text)) throw new SyntaxProblem('It is UTF-16. Save it as UTF-8.');
  const lang = isDeclaration(path) ? 'dts' : path.endsWith('.tsx') ? 'tsx' : isTypeScript(path) ? 'ts' : 'jsx';
  if (nestsTooDeeply(text, lang)) throw new SyntaxProblem(`It nests over ${MAX_NESTING} deep.`);
  const parseAs = (sourceType: Dialect['sourceType']): Parsed => ({
    dialect: { lang, sourceType },
    result: parseSync(path, text, { lang, sourceType, astType, preserveParens: false }),
  });
  const parsed = parseAs('unambiguous');
  const error = parsed.result.errors.find(({ severity }) => String(severity) === 'Error');
  if (!error) return parsed;
  // CommonJS may return from its top level.
  const asScript = parseAs('commonjs');
  if (asScript.result.errors.length === 0) return asScript;
  throw new SyntaxProblem(`Line ${lineAt(text, error.labels[0]?.start ?? 0)}: ${error.message}`);
}

export const programOf = (path: string, text: string): Program => parse(path, text).result.program;

/** The JavaScript that a compiler emits: with no types, no JSX, and no import that only types use. */
export function emit(path: string, text: string, dialect: Dialect, more: TransformOptions = {}): string {
  const jsx = { runtime: 'classic', throwIfNamespace: false, pure: false } as const;
  return transformSync(path, text, { ...dialect, jsx, ...more }).code;
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** Visits parents first. Returning `false` leaves a node's children out. */
export function walk(node: Node, visit: (node: Node, parent?: Node) => unknown, parent?: Node): void {
  if (visit(node, parent) === false) return;
  for (const key of visitorKeys[node.type] ?? []) {
    const value = (node as unknown as Record<string, Node | (Node | null)[] | null>)[key];
    if (Array.isArray(value)) for (const child of value) child && walk(child, visit, node);
    else if (value) walk(value, visit, node);
  }
}

export function stringOf(node: Node | null | undefined): string | undefined {
  if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  if (node?.type !== 'TemplateLiteral' || node.expressions.length > 0) return undefined;
  return node.quasis[0]?.value.cooked ?? undefined;
}

/** `a.b.c`, for a name or a chain of plain members. */
export function dottedName(node: Node | null | undefined): string | undefined {
  if (node?.type === 'Identifier') return node.name;
  if (node?.type === 'MetaProperty') return `${node.meta.name}.${node.property.name}`;
  if (node?.type !== 'MemberExpression' || node.computed) return undefined;
  const owner = dottedName(node.object);
  return owner && `${owner}.${node.property.name}`;
}
