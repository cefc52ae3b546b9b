import semver from 'semver';
import type { Helper } from './edits.ts';
import { escapedReferences, defines as isDefinedIn } from './escapes.ts';
import { hasFallback, isBareOptionalCall } from './fallbacks.ts';
import { type Feature, isFeatureTest, presenceAt } from './feature-tests.ts';
import { localOf, type Reference, referencesTo } from './references.ts';
import type { Source } from './source.ts';
import type { Nodes, Spot } from './source-rule.ts';
import { callOf, is, keyOf, operatorOf, parentBy, partsOf, type Syntax, same, unwrapped, wrapped } from './syntax.ts';
import { isAssignedOnce, isExported, type Variable } from './variables.ts';

export interface RemovedApi {
  /** Paths as `referencesTo` takes them. The first is how it is shown, unless there is a label. */
  paths: readonly string[];
  label?: string;
  /** The first major of Node without it. */
  removed: number;
  /** The Nodes that have it, if it came after 12. */
  added?: string;
  advice: string;
  /** A member, or several, whose absence shows a Node that still has this API. */
  successor?: string | readonly string[];
  /** Only calls whose arguments match are affected. */
  calledWith?: RegExp;
  /** Assigning to it used to change what Node does. */
  isSetting?: boolean;
  /** It is data, so code that tests it goes on with a wrong value, unless it knows the successor. */
  isData?: boolean;
  /** Only where it does exactly the same. */
  replacement?: Replacement;
}

export interface Replacement {
  /** A path from the same owner, such as `types.isDate`. */
  member?: string;
  /** What stands in for a global, or for the `require` of a whole module. */
  expression?: string;
  /** What stands in for a call with the one argument `$`. */
  inline?: string;
  /** What stands in everywhere else. */
  helper?: Helper;
}

export interface RemovedUse extends Spot, Reference {
  entry: RemovedApi;
  /** The file gives the API a value of its own here. */
  defines: boolean;
  /** The variable that holds it and nothing else, where every read is in this file. */
  holder?: Variable;
}

/** Where a file names an API that the old Node had and the new one lacks. */
export function removedUses(source: Source, table: readonly RemovedApi[], { from, to }: Nodes): RemovedUse[] {
  const gone = table.filter(
    ({ removed, added = '*' }) =>
      semver.major(from) < removed && removed <= semver.major(to) && semver.satisfies(from, added),
  );
  const paths = gone.flatMap((entry) => entry.paths);
  const byName = gone.flatMap((entry) => (entry.calledWith ? [] : entry.paths));
  const followed = referencesTo(source, paths).filter((reference) => !isOwn(source, reference));
  const guessed = escapedReferences(source, byName).filter(
    ({ node }) => !followed.some((each) => same(each.node, node)),
  );
  const references = [...followed, ...guessed].filter(({ node }) => !isInType(node));
  return gone.flatMap((entry) => {
    const own = references.filter(({ api }) => entry.paths.includes(api));
    const uses = own.map((reference) => ({ ...reference, holder: holderOf(source, reference.node) }));
    const mentions = uses.flatMap(({ node, holder }) => [node, ...(holder?.reads ?? [])]);
    const name = entry.paths[0]?.split('.').at(-1) ?? '';
    const feature: Feature = { name, is: (node) => mentions.some((mention) => same(mention, node)) };
    const subject = entry.label ?? entry.paths[0] ?? '';
    // A rewrite would leave a test such as `'isDate' in util` to turn the use away.
    const isTestedByName = own.length > 0 && entry.paths[0] !== name && source.words(name).some(isAskedFor);

    return uses.flatMap((use): RemovedUse[] => {
      const { node, holder } = use;
      const reads = (holder?.reads ?? [node]).filter((read) => isAffected(read, entry));
      if (entry.calledWith && reads.length === 0) return [];
      const defines = isWritten(node) && !entry.isSetting;
      // An import of a name that is not exported fails before any test of it runs. TypeScript drops one that is unused.
      const links = is(node, 'import_specifier') && (reads.length > 0 || !source.isTypeScript);
      const harmless = defines || (!links && reads.every((read) => isGuarded(read, entry, feature)));
      const certain = use.certain && !isTestedByName;
      const doubt = guessed.some((each) => same(each.node, node)) ? `This may be ${subject}, which` : subject;
      const message = `${doubt} was removed in Node ${entry.removed}. ${entry.advice}`;
      return [{ ...use, entry, subject, message, defines, harmless, certain }];
    });
  });
}

/** A guess by name gives way to a class of the file's own that has the member. */
function isOwn(source: Source, { api }: Reference): boolean {
  const name = api.split('.').at(-1) ?? '';
  return api.startsWith('*')
    ? isDefinedIn(source, name)
    : api.startsWith('~') && source.text.includes(`this.${name} = `);
}

function isAskedFor(word: Syntax): boolean {
  const user = is(word, 'string_fragment') ? word.parent()?.parent() : undefined;
  return is(user, 'arguments') || operatorOf(user) === 'in';
}

function holderOf(source: Source, node: Syntax): Variable | undefined {
  const local = localOf(node);
  if (!local || !is(local, 'identifier', 'shorthand_property_identifier_pattern')) return undefined;
  const variable = source.variables.of(local);
  return variable.writes.length === 0 && isAssignedOnce(variable) && !isExported(variable) ? variable : undefined;
}

function isAffected(node: Syntax, { calledWith }: RemovedApi): boolean {
  return !calledWith || calledWith.test(callOf(node)?.field('arguments')?.text() ?? '');
}

function isGuarded(node: Syntax, { successor = [], isData }: RemovedApi, feature: Feature): boolean {
  const successors = [successor].flat();
  if (successors.some((name) => isOnlyWithout(node, name))) return true;
  if (isData) return successors.some((name) => wrapped(node).parent()?.text().includes(name));
  if (is(node, 'object_assignment_pattern') || is(node.field('value'), 'assignment_pattern')) return true;
  if (isFeatureTest(node)) return !isBareOptionalCall(node);
  return presenceAt(node, feature) === true && hasFallback(node, feature);
}

function isOnlyWithout(node: Syntax, successor: string): boolean {
  const newer: Feature = { name: successor, is: (test) => (keyOf(test) ?? test.text()) === successor };
  // As in `(fs.constants || fs).F_OK`.
  const owner = unwrapped(node.field('object') ?? node);
  const fallback = /^(\|\||\?\?)$/.test(operatorOf(owner) ?? '') ? partsOf(owner).at(-1) : undefined;
  return presenceAt(fallback ?? node, newer) === false;
}

function isWritten(node: Syntax): boolean {
  const kinds = ['assignment_expression', 'augmented_assignment_expression'];
  return kinds.some((kind) => parentBy(wrapped(node), kind, 'left')) || operatorOf(node.parent()) === 'delete';
}

function isInType(node: Syntax): boolean {
  return is(node.parent(), 'type_query');
}
