import { createRequire } from 'node:module';
import type { SgNode } from '@ast-grep/napi';
import type { Span } from './splice.ts';
import { brokenSource, languageOf, tokensOf } from './tokens.ts';

export type Syntax = SgNode;

/**
 * The tree of a Java or Kotlin file. Broken Java is an error. Kotlin's grammar lags behind the language, so only
 * unclosed brackets, strings and comments are: ask `isSound` about the node that you are about to change.
 */
export function parseSource(file: string, text: string): Syntax {
  const language = languageOf(file);
  if (language !== 'java' && language !== 'kotlin') throw new Error(`${file} is neither Java nor Kotlin.`);
  const { code } = tokensOf(file, text);
  // The grammars are native libraries, which nothing else should wait for. The addon ignores a second registration.
  const load = createRequire(import.meta.url);
  const { parse, registerDynamicLanguage }: typeof import('@ast-grep/napi') = load('@ast-grep/napi');
  registerDynamicLanguage({ java: load('@ast-grep/lang-java'), kotlin: load('@ast-grep/lang-kotlin') });
  // At `fun interface` the grammar loses the whole declaration.
  const plain = text.replace(/\bfun(?=\s+interface\b)/g, (word, at: number) => (code[at] === 'f' ? '   ' : word));
  const root = parse(language, plain).root();
  const [error] = language === 'java' ? nodesOf(root, 'ERROR') : [];
  if (error) throw brokenSource(file, text, spanOf(error).start, 'there is a syntax error');
  return root;
}

export const isSound = (node: Syntax): boolean => nodesOf(node, 'ERROR').length === 0;

/** The nodes of these kinds at any depth, in the file's order. */
export const nodesOf = (node: Syntax, ...kinds: string[]): Syntax[] =>
  node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });

export const childrenOf = (node: Syntax | null | undefined, ...kinds: string[]): Syntax[] =>
  node?.children().filter((child) => kinds.includes(String(child.kind()))) ?? [];

export function spanOf(node: Syntax): Span {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}
