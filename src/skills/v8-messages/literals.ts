import { type Source, type Syntax, syntax } from 'drover/toolkit';

const MAKES_MESSAGE = /(Error|Exception)$|^(console|log|logger)\.|^(it|test|describe)(\.\w+)?$/;

/** Strings and regular expressions with that wording, apart from those that only say it: errors, logs and titles. */
export function expectationsOf(source: Source, wording: RegExp): Syntax[] {
  return literalsWith(source, wording).filter((literal) => !isSaid(literal));
}

export function literalsWith(source: Source, wording: RegExp): Syntax[] {
  return source.all('string', 'template_string', 'regex').filter((literal) => wording.test(literal.text()));
}

/** The callee's text, where the literal is an argument or part of one. */
export function receiverOf(literal: Syntax): string {
  const parent = literal.parent();
  if (parent && syntax.operatorOf(parent) === '+') return receiverOf(parent);
  const call = syntax.is(parent, 'arguments') ? parent?.parent() : undefined;
  return (call?.field('function') ?? call?.field('constructor'))?.text() ?? '';
}

export function isSaid(literal: Syntax): boolean {
  const callee = receiverOf(literal);
  return (
    syntax.is(literal.parent(), 'throw_statement', 'return_statement') ||
    (MAKES_MESSAGE.test(callee) && !/throw/i.test(callee))
  );
}

/** The condition, or else the statement, that the literal is in. The new wording there shows that it knows both. */
export function statementOf(literal: Syntax): string {
  const statement = literal.ancestors().find((node) => /(statement|declaration)$/.test(String(node.kind())));
  return (statement?.field('condition') ?? statement)?.text() ?? '';
}
