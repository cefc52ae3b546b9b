import { type Helper, type Source, type Syntax, syntax } from 'drover/toolkit';
import { expectationsOf, statementOf } from './literals.ts';
import type { Wording } from './property-messages.ts';

/** A quoted token is the new wording, or a syntax error in JavaScript. */
const OLD = /Unexpected (token(?! \\?'.+')|string|number|end of JSON)/;
const NEW = /is not valid JSON|\bExpected\b/;
const COMPARES = /^(indexOf|includes|startsWith|match|search)$/;
const WHAT = {
  subject: 'JSON.parse errors',
  message: 'From Node 20, JSON.parse words most errors differently, so this matches fewer of them.',
};

const OLD_MESSAGE: Helper = {
  name: 'legacyJsonMessage',
  text: String.raw`// How JSON.parse began its message for this error before Node 20.
function legacyJsonMessage(error/*: unknown*/, input/*: unknown*/)/*: string*/ {
  const message = Object(error).message;
  const text = String(input);
  const quoted = /^\w+ token .([^])., /.exec(message);
  const position = / JSON at position (\d+)/.exec(message);
  let token = quoted ? quoted[1] : position && text.charAt(Number(position[1]));
  if (/^".*" is not valid JSON$/.test(message)) {
    token = text.charAt(text === '[object Object]' ? 1 : 0);
  }
  if (token === null) {
    return message;
  }
  if (!token) {
    return 'Unexpected end of JSON input';
  }
  const kind = /["]/.test(token) ? 'string' : /[\d-]/.test(token) && 'number';
  return ['Unexpected', kind || 'token '.concat(token), 'in JSON'].join(' ');
}`,
};

export function jsonMessages(source: Source, isTest: boolean): Wording[] {
  const parses = /\bJSON\.parse\b|\.json\(\)/.test(source.text);
  return expectationsOf(source, OLD).flatMap((node): Wording[] => {
    const compared = comparedWith(node);
    const aboutJson = node.text().includes('JSON') || (parses && (isTest || compared || syntax.is(node, 'regex')));
    if (!aboutJson || NEW.test(statementOf(node)) || compared?.text().startsWith(OLD_MESSAGE.name)) return [];
    // A test should state what users see now. The old position cannot always be told from the new message.
    const caught =
      isTest || /position|JSON at/.test(node.text()) ? undefined : compared && parseErrorOf(source, compared);
    if (!caught || !compared) return [{ ...WHAT, node }];
    return [{ ...WHAT, node, mend: (edits) => edits.replace(compared, `${edits.helper(OLD_MESSAGE)}(${caught})`) }];
  });
}

/** The other side: the `a` of `a.includes(literal)`, `literal.test(a)` and `a === literal`. */
function comparedWith(literal: Syntax): Syntax | undefined {
  const parent = literal.parent();
  if (!parent) return undefined;
  if (/^[!=]==?$/.test(syntax.operatorOf(parent) ?? ''))
    return syntax.partsOf(parent).find((side) => !syntax.same(side, literal));
  const test = syntax.keyOf(parent) === 'test' ? syntax.callOf(parent) : undefined;
  if (test) return syntax.argumentsOf(test)[0];
  const callee = syntax.is(parent, 'arguments') ? parent.parent()?.field('function') : undefined;
  return (COMPARES.test(syntax.keyOf(callee) ?? '') && callee?.field('object')) || undefined;
}

/** `error, input`, where this is `error.message` in the catch of a `try` whose only call is `JSON.parse(input)`. */
function parseErrorOf(source: Source, message: Syntax): string | undefined {
  const object = syntax.keyOf(message) === 'message' ? message.field('object') : null;
  const [error] = object ? source.variables.of(syntax.unwrapped(object)).declarations : [];
  const block = error && syntax.parentBy(error, 'catch_clause', 'parameter')?.parent()?.field('body');
  const [call, another] = block?.findAll({ rule: { kind: 'call_expression' } }) ?? [];
  const [input, reviver] = call?.field('function')?.text() === 'JSON.parse' ? syntax.argumentsOf(call) : [];
  if (!error || !block || !input || another || reviver || !syntax.is(input, 'identifier')) return undefined;

  // The input must be the same variable, with the same value, in the catch.
  const { declarations, writes } = source.variables.of(input);
  const whole = syntax.spanOf(block.parent() ?? block);
  const inTry = (node: Syntax): boolean =>
    syntax.spanOf(node).start >= whole.start && syntax.spanOf(node).end <= whole.end;
  const rivals = source.variables.named(input.text()).flatMap((variable) => variable.declarations);
  return declarations.length > 0 && ![...rivals, ...writes].some(inTry)
    ? `${error.text()}, ${input.text()}`
    : undefined;
}
