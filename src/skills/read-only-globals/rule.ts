import { defineRule } from 'drover';
import {
  Edits,
  presenceAt,
  referencesTo,
  type Source,
  type Spot,
  type Syntax,
  sourceRule,
  syntax,
  valuesOf,
} from 'drover/toolkit';
import semver from 'semver';
import { behindNavigator } from './browser-tests.ts';

interface Write extends Spot {
  /** Set where it is a statement of its own, so that nothing reads its result. */
  assignment?: Syntax;
}

const READ_ONLY_SINCE = { crypto: 19, navigator: 21 };
const NOT_THE_MODULE =
  'From Node 19 the global crypto is Web Crypto, so this no longer sets it to the module, and crypto.randomBytes is missing.';

function writesOf(source: Source, name: string, since: number): Write[] {
  const message = `The global ${name} is read-only from Node ${since}, so this assignment throws or is ignored.`;
  const references = referencesTo(source, [`global.${name}`]);
  const feature = { name, is: (node: Syntax) => references.some((each) => syntax.same(each.node, node)) };

  const direct = references.flatMap(({ node, certain }): Write[] => {
    const target = syntax.wrapped(node);
    const assignment = syntax.parentBy(target, 'assignment_expression', 'left');
    const value = (assignment ?? syntax.parentBy(target, 'augmented_assignment_expression', 'left'))?.field('right');
    if (!value) return [];
    const values = valuesOf(source, value);
    const keepsOld = values.some(feature.is) || references.some((each) => isWithin(each.node, value));
    const isPolyfill = !assignment || presenceAt(assignment, feature) === false;
    if ((isPolyfill || keepsOld) && values.some((each) => isCryptoModule(source, each)))
      return [{ node, subject: name, message: NOT_THE_MODULE }];
    // A polyfill gives way to Node's own.
    if (isPolyfill) return [];
    // Defining it as what it already is would mend nothing, unless the stand-in is the very thing that Node has.
    const mends = !keepsOld || /\bwebcrypto$/.test(value.text());
    const plain = certain && mends && syntax.is(assignment.parent(), 'expression_statement');
    return [{ node, subject: name, message, assignment: plain ? assignment : undefined }];
  });
  const merged = referencesTo(source, ['global.Object.assign']).flatMap(({ node }) => {
    const call = syntax.callOf(node);
    const [target, ...objects] = call ? syntax.argumentsOf(call) : [];
    if (!target || !/^(global|globalThis)$/.test(target.text())) return [];
    const entries = objects.filter((object) => syntax.is(object, 'object')).flatMap(syntax.partsOf);
    return entries.filter((entry) => syntax.keyOf(entry) === name).map((node) => ({ node, subject: name, message }));
  });
  return [...direct, ...merged];
}

function isWithin(node: Syntax, outer: Syntax): boolean {
  return node.ancestors().some((each) => syntax.same(each, outer));
}

function isCryptoModule(source: Source, value: Syntax): boolean {
  const [declaration] = syntax.is(value, 'identifier') ? source.variables.of(value).declarations : [];
  const statement = declaration?.ancestors().find((each) => syntax.is(each, 'import_statement'));
  return /^(require\(|import (\* as )?[\w$]+ from )['"](node:)?crypto['"][);]?$/.test((statement ?? value).text());
}

function rewrite(source: Source, writes: Write[]): string {
  const edits = new Edits(source);
  for (const { node, subject, assignment } of writes) {
    const value = assignment?.field('right');
    if (!assignment || !value) continue;
    const object = node.field('object');
    const [whole, kept] = [syntax.spanOf(assignment), syntax.spanOf(value)];
    const owner = object ? syntax.unwrapped(object).text() : 'globalThis';
    const head = `${edits.code('Object.defineProperty(')}${owner},${edits.code(` '${subject}', { value: `)}`;
    edits.replace({ start: whole.start, end: kept.start }, head);
    edits.replace({ start: kept.end, end: kept.end }, ', configurable: true, enumerable: true, writable: true })');
  }
  return edits.toString();
}

export default defineRule(
  sourceRule({
    code: 'read-only-globals',
    // Where the old Node ignored the assignment too, making it work would be the change.
    find: (source, { from, to }) =>
      Object.entries(READ_ONLY_SINCE)
        .filter(([, since]) => semver.major(from) < since && since <= semver.major(to))
        .flatMap(([name, since]): Write[] => [
          ...writesOf(source, name, since),
          ...(name === 'navigator' ? behindNavigator(source) : []),
        ]),
    fix: { kind: 'source', summary: (names) => `Set the global ${names} with defineProperty`, rewrite },
  }),
);
