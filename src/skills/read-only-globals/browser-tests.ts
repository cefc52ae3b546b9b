import { givenTo, presenceAt, referencesTo, type Source, type Spot, type Syntax, syntax } from 'drover/toolkit';

const BROWSER_ONLY = ['window', 'document'];

/** Uses of `window` and `document` that only the absence of `navigator` kept from running in Node. */
export function behindNavigator(source: Source): Spot[] {
  const navigators = referencesTo(source, ['global.navigator']).map(({ node }) => node.id());
  if (navigators.length === 0) return [];
  const reads = BROWSER_ONLY.flatMap((name) => source.variables.named(name))
    .filter(({ declarations, writes }) => declarations.length + writes.length === 0)
    .flatMap((variable) => variable.reads);

  // As in `const inBrowser = typeof navigator !== 'undefined'`.
  const expand = (node: Syntax): Syntax | undefined => {
    const [declaration] = syntax.is(node, 'identifier') ? source.variables.of(node).declarations : [];
    const value = declaration && givenTo(declaration);
    return value && syntax.spanOf(value).end <= syntax.spanOf(node).start ? value : undefined;
  };
  const navigator = { name: 'navigator', expand, is: (node: Syntax) => navigators.includes(node.id()) };
  const browser = { name: 'window', expand, is: showsBrowser };

  return reads
    .filter((node) => syntax.operatorOf(syntax.wrapped(node).parent()) !== 'typeof')
    .filter((node) => presenceAt(node, navigator) && !presenceAt(node, browser))
    .map((node) => ({
      node,
      subject: 'typeof navigator',
      message: `Node has a navigator from 21, so this code now runs there, and ${node.text()} is not defined.`,
    }));
}

/** Node's navigator fails a test for a particular browser, too. */
function showsBrowser(node: Syntax): boolean {
  if (BROWSER_ONLY.includes(syntax.keyOf(node) ?? node.text())) return true;
  const compares = syntax.is(node, 'call_expression') || /^===?$/.test(syntax.operatorOf(node) ?? '');
  return compares && /^(?!.*\btypeof\b).*\bnavigator\.\w/s.test(node.text());
}
