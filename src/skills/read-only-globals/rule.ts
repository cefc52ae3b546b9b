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
} from 'drover/toolkit';
import semver from 'semver';

interface Write extends Spot {
  /** Set where it is a statement of its own, so that nothing reads its result. */
  assignment?: Syntax;
}

const READ_ONLY_SINCE = { crypto: 19, navigator: 21 };

function writesOf(source: Source, name: string, since: number): Write[] {
  const message = `The global ${name} is read-only from Node ${since}, so this assignment throws or is ignored.`;
  const references = referencesTo(source, [`global.${name}`]);
  const feature = { name, is: (node: Syntax) => references.some((each) => syntax.same(each.node, node)) };

  const direct = references.flatMap(({ node, certain }): Write[] => {
    const assignment = syntax.parentBy(syntax.wrapped(node), 'assignment_expression', 'left');
    // A polyfill gives way to Node's own.
    if (!assignment || presenceAt(assignment, feature) === false) return [];
    const plain = certain && syntax.is(assignment.parent(), 'expression_statement');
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
        .flatMap(([name, since]) => writesOf(source, name, since)),
    fix: { kind: 'source', summary: (names) => `Set the global ${names} with defineProperty`, rewrite },
  }),
);
