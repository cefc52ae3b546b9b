import { defineRule } from 'drover';
import { Edits, type Source, type Spot, sourceRule, syntax } from 'drover/toolkit';

interface Assertion extends Spot {
  /** Of the word `assert`. */
  start: number;
}

const WHAT = {
  subject: 'import assertions',
  message: 'Import assertions were removed in Node 22. Write `with` for `assert`.',
};

/** The tree has no node for the clause, so it is read from the text after the specifier. */
function statements(source: Source): Assertion[] {
  return source.all('import_statement', 'export_statement').flatMap((node) => {
    const specifier = node.field('source');
    if (!specifier || /^(import|export)\s+type\s+(?!from\b)/.test(node.text())) return [];
    const { end } = syntax.spanOf(specifier);
    const gap = /^\s*(?=assert\s*\{)/.exec(source.text.slice(end))?.[0];
    return gap === undefined ? [] : { ...WHAT, node, start: end + gap.length };
  });
}

function calls(source: Source): Assertion[] {
  return source.all('import').flatMap((keyword) => {
    const call = syntax.callOf(keyword);
    const options = call && syntax.argumentsOf(call)[1];
    const entries = options ? syntax.partsOf(syntax.unwrapped(options)) : [];
    const node = entries.find((entry) => syntax.is(entry, 'pair') && syntax.keyOf(entry) === 'assert');
    // Both keys together serve old and new Nodes alike.
    if (!node || entries.some((entry) => syntax.keyOf(entry) === 'with')) return [];
    return { ...WHAT, node, start: syntax.spanOf(node).start + node.text().indexOf('assert') };
  });
}

export default defineRule(
  sourceRule({
    code: 'import-assertions',
    find: (source) => [...statements(source), ...calls(source)],
    fix: {
      kind: 'source',
      summary: (subject) => `Turn ${subject} into attributes`,
      rewrite(source, assertions) {
        const edits = new Edits(source);
        for (const { start } of assertions) edits.replace({ start, end: start + 'assert'.length }, 'with');
        return edits.toString();
      },
    },
  }),
);
