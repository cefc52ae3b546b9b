import { type Feature, implied, returnsEarly } from './feature-tests.ts';
import { callOf, is, operatorOf, partsOf, type Syntax, same, unwrapped, wrapped } from './syntax.ts';

const CONSTANTS = ['true', 'false', 'null', 'undefined', 'number', 'string'];

/** Whether other code does the work where the feature is missing. Under a bare guard, the work is silently left out. */
export function hasFallback(node: Syntax, feature: Feature): boolean {
  const parent = node.parent();
  if (!parent) return false;
  const condition = is(parent, 'if_statement', 'ternary_expression') ? parent.field('condition') : null;
  if (condition && !same(condition, node)) {
    const isFirst = same(parent.field('consequence'), node);
    const other = parent.field(isFirst ? 'alternative' : 'consequence');
    const rest = returnsEarly(parent) ? parent.nextAll() : [];
    if (implied(condition, isFirst, feature)) return (other ? [other] : rest).some(doesWork);
  }
  const exits = is(parent, 'statement_block') ? node.prevAll().filter(returnsEarly) : [];
  const exit = exits.find((each) => implied(each.field('condition'), false, feature));
  return exit ? doesWork(exit.field('consequence')) : hasFallback(parent, feature);
}

/** `a?.(b)` with no `?? c` after it. */
export function isBareOptionalCall(node: Syntax): boolean {
  const call = callOf(node);
  return Boolean(call && operatorOf(wrapped(call).parent()) !== '??');
}

function doesWork(node: Syntax | null): boolean {
  if (is(node, 'statement_block', 'else_clause', 'return_statement')) return partsOf(node).some(doesWork);
  return node !== null && !is(unwrapped(node), 'throw_statement', 'comment', 'empty_statement', ...CONSTANTS);
}
