import { Edits } from './edits.ts';
import type { RemovedUse, Replacement } from './removed-uses.ts';
import type { Source } from './source.ts';
import { argumentsOf, callOf, is, keyOf, operatorOf, parentBy, partsOf, type Syntax, spanOf } from './syntax.ts';
import { withoutUnused } from './unused-imports.ts';

/** Where a comparison needs no brackets. */
const LOOSE_PLACES = [
  ...['arguments', 'array', 'arrow_function', 'assignment_expression', 'pair', 'parenthesized_expression'],
  ...['return_statement', 'template_substitution', 'ternary_expression', 'variable_declarator', 'jsx_expression'],
];
const TIGHT_ARGUMENTS = ['identifier', 'this', 'member_expression', 'subscript_expression', 'call_expression'];

/** The file with each use replaced that has an exact equivalent. */
export function replaceUses(source: Source, uses: readonly RemovedUse[], everywhere = uses): string {
  const edits = new Edits(source);
  const importedOwners = new Set<string>();

  function byMember({ node, holder }: RemovedUse, member: string): void {
    const [owner = '', inner] = member.split('.');
    if (is(node, 'member_expression')) edits.replace(node.field('property') ?? node, member);
    else if (is(node, 'subscript_expression'))
      edits.replace(node.field('index') ?? node, edits.code(`['${member.replace('.', "']['")}']`).slice(1, -1));
    else if (is(node, 'pair_pattern', 'shorthand_property_identifier_pattern')) {
      const local = (node.field('value') ?? node).text();
      const entry = (key: string): string => (key === local ? key : `${key}: ${local}`);
      edits.replace(node, inner ? `${owner}: { ${entry(inner)} }` : entry(owner));
    } else if (is(node, 'import_specifier', 'export_specifier') && !inner) {
      edits.replace(node, `${owner} as ${partsOf(node).at(-1)?.text()}`);
    } else if (is(node, 'import_specifier') && holder?.reads.every((read) => !is(read.parent(), 'export_specifier'))) {
      const name = edits.freshName(owner);
      if (!importedOwners.has(owner)) edits.replace(node, name === owner ? name : `${owner} as ${name}`);
      importedOwners.add(owner);
      for (const read of holder.reads) replaceValue(read, `${name}.${inner}`);
    }
  }

  function byCode({ node, holder }: RemovedUse, { inline, helper }: Replacement): void {
    if (!holder && !is(node, 'member_expression', 'subscript_expression')) return;
    const sites = (holder?.reads ?? [node]).map((site) => ({
      site,
      inlined: dropping(site) ?? (inline && inlining(site, inline)),
    }));
    if (!helper && sites.some(({ inlined }) => !inlined)) return;
    for (const { site, inlined } of sites) {
      if (inlined) inlined();
      else if (helper) replaceValue(site, edits.helper(helper));
    }
  }

  /** The guard in `util.isString && util.isString(a)` has nothing left to ask. */
  function dropping(site: Syntax): (() => void) | undefined {
    const comparison = operatorOf(site.parent()) === 'typeof' ? site.parent()?.parent() : undefined;
    const guard = comparison && /^typeof \S+ ===? ['"]function['"]$/.test(comparison.text()) ? comparison : site;
    const both = parentBy(guard, 'binary_expression', 'left');
    const rest = operatorOf(both) === '&&' ? both?.field('right') : undefined;
    if (!rest || !is(rest, 'call_expression') || startsStatement(guard)) return undefined;
    return () => edits.replace({ start: spanOf(guard).start, end: spanOf(rest).start }, '');
  }

  /** Nothing where the argument would be evaluated twice, or would bind differently. */
  function inlining(site: Syntax, template: string): (() => void) | undefined {
    const call = callOf(site);
    const [argument, extra] = call ? argumentsOf(call) : [];
    if (!call || !argument || extra || is(argument, 'spread_element') || /\/[/*]/.test(call.text())) return undefined;
    const isCall = /^[\w.]+\(\$\)$/.test(template);
    const repeats = template.split('$').length > 2;
    if (!isCall && !is(argument, ...(repeats ? ['identifier'] : TIGHT_ARGUMENTS))) return undefined;
    if (!isCall && startsStatement(call)) return undefined;

    const logical = /&&|\|\|/.test(template);
    const negation = !isCall && !logical && operatorOf(call.parent()) === '!' ? call.parent() : null;
    const whole = negation ?? call;
    const loose =
      is(whole.parent(), ...LOOSE_PLACES) || (!logical && /^(&&|\|\|)$/.test(operatorOf(whole.parent()) ?? ''));
    const code = edits.code(negation ? template.replace('===', '!==') : template);
    const [before = '', ...after] = (isCall || loose ? code : `(${code})`).split('$');
    const { start, end } = spanOf(whole);
    // In `return!isString(a)`, the sign was all that parted two words.
    const space = /\w/.test(source.text[start - 1] ?? '') ? ' ' : '';
    return () => {
      edits.replace({ start, end: spanOf(argument).start }, space + before);
      edits.replace({ start: spanOf(argument).end, end }, after.join(argument.text()));
    };
  }

  function replaceValue(node: Syntax, code: string): void {
    const exportedAsIs = is(node.parent(), 'export_specifier') && !node.parent()?.field('alias');
    if (is(node, 'shorthand_property_identifier')) edits.replace(node, `${keyOf(node)}: ${code}`);
    else edits.replace(node, exportedAsIs ? `${code} as ${node.text()}` : code);
  }

  for (const use of uses) {
    const { entry, node, certain } = use;
    const { replacement } = entry;
    // Feature tests are replaced along with a real use, or they would turn it away.
    const needed = uses.some((other) => other.entry === entry && !other.harmless);
    const patched = [...uses, ...everywhere].some((other) => other.entry === entry && other.defines);
    if (!replacement || !certain || !needed || patched) continue;
    if (replacement.member) byMember(use, replacement.member);
    else if (!replacement.expression) byCode(use, replacement);
    else if (/^(\w+$|require\()/.test(node.text())) replaceValue(node, edits.code(replacement.expression));
  }
  return withoutUnused(source, edits.toString(), uses);
}

/** A bracket at the start of a statement would continue a line before it that has no semicolon. */
function startsStatement(node: Syntax): boolean {
  const statement = node.ancestors().find((each) => is(each, 'expression_statement'));
  return statement !== undefined && spanOf(statement).start === spanOf(node).start;
}
