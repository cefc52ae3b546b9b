import { is, operatorOf, parentBy, partsOf, type Syntax, same, stringOf, unwrapped, wrapped } from './syntax.ts';

/** Recognises the feature in an expression, and by its name in `'name' in object`. */
export interface Feature {
  name: string;
  is(node: Syntax): boolean;
  /** The condition that a variable stands for. */
  expand?(node: Syntax): Syntax | undefined;
}

const EQUALITY = /^[!=]==?$/;

/** Whether the expression is only asked if it exists, so that its absence throws nothing. */
export function isFeatureTest(value: Syntax): boolean {
  const node = wrapped(value);
  const parent = node.parent();
  if (!parent) return false;
  const operator = operatorOf(parent) ?? '';
  if (same(parent.field('condition'), node) || operator === 'typeof' || operator === '!') return true;
  if (EQUALITY.test(operator)) return partsOf(parent).some((side) => is(side, 'undefined', 'null'));
  if (!/^(&&|\|\||\?\?)$/.test(operator)) return same(parent.child(0), node) && parent.child(1)?.text() === '?.';
  return same(parent.field('left'), node) || isFeatureTest(parent);
}

/** Whether the code around it has found the feature there (true) or missing (false) by the time the node runs. */
export function presenceAt(node: Syntax, feature: Feature): boolean | undefined {
  const parent = node.parent();
  if (!parent) return undefined;
  const condition = is(parent, 'if_statement', 'ternary_expression') ? parent.field('condition') : null;
  const operator = parentBy(node, 'binary_expression', 'right') && operatorOf(parent);
  let known: boolean | undefined;
  if (condition && !same(condition, node)) known = implied(condition, same(parent.field('consequence'), node), feature);
  else if (operator && /^(&&|\|\||\?\?)$/.test(operator))
    known = implied(parent.field('left'), operator === '&&', feature);
  else if (is(parent, 'statement_block')) {
    for (const exit of node.prevAll().filter(returnsEarly)) known ??= implied(exit.field('condition'), false, feature);
  }
  return known ?? presenceAt(parent, feature);
}

export function returnsEarly(statement: Syntax): boolean {
  const branch = is(statement, 'if_statement') ? statement.field('consequence') : null;
  return is(is(branch, 'statement_block') ? partsOf(branch).at(-1) : branch, 'return_statement');
}

/** What a condition's outcome says of the feature. */
export function implied(condition: Syntax | null, outcome: boolean, feature: Feature): boolean | undefined {
  if (!condition) return undefined;
  const node = unwrapped(condition);
  if (feature.is(node)) return outcome;
  const meant = feature.expand?.(node);
  if (meant) return implied(meant, outcome, feature);
  const operator = operatorOf(node) ?? '';
  const [left, right] = [node.field('left'), node.field('right')];
  if (operator === '!') return implied(node.field('argument'), !outcome, feature);
  if (operator === 'in') return stringOf(left) === feature.name ? outcome : undefined;
  if (operator === (outcome ? '&&' : '||')) return implied(left, outcome, feature) ?? implied(right, outcome, feature);
  if (!EQUALITY.test(operator) || !left || !right) return undefined;

  const equal = outcome === operator.startsWith('=');
  const [subject, other] = is(left, 'string', 'undefined', 'null') ? [right, left] : [left, right];
  if (operatorOf(subject) !== 'typeof')
    return is(other, 'undefined', 'null') && feature.is(unwrapped(subject)) ? !equal : undefined;
  return implied(subject.field('argument'), stringOf(other) === 'undefined' ? !equal : equal, feature);
}
