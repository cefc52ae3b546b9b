import { defineRule } from 'drover';
import { jvm } from 'drover/toolkit';
import { fixOf, ownedFiles } from '../micronaut-modules.ts';

/** The message names the layout. A project's own layout gets other words, and no fix. */
const DISORDER =
  /(?<!\S)(\S+\.kts?):\d+:\d+:? Imports must be ordered .{0,80} with "java", "javax", "kotlin" and aliases/g;
const LAST = ['java.', 'javax.', 'kotlin.'];

export default defineRule({
  async fixes(repo, { output }) {
    const named = [...output.matchAll(DISORDER)].map(([, path = '']) => `/${path}`);
    const edits = new Map<string, string>();
    // Maven's plugin gives a path from the module's folder.
    for (const file of ownedFiles(repo).filter((one) => named.some((path) => `/${one}`.endsWith(path)))) {
      const text = await repo.read(file);
      const sorted = withSortedImports(file, text);
      if (sorted !== text) edits.set(file, sorted);
    }
    return fixOf('source', "Put imports in ktlint's order", edits);
  },
});

function withSortedImports(file: string, text: string): string {
  const imports = jvm.importsIn(file, text);
  const [first, last] = [imports[0], imports.at(-1)];
  if (!first || !last) return text;
  // A comment would be parted from the import that it is about.
  const gaps = imports.map(({ end }, index) => text.slice(end, imports[index + 1]?.start ?? jvm.lineEnd(text, end)));
  if (gaps.some((gap) => gap.trim() !== '')) return text;
  const keyOf = ({ name, alias }: jvm.Import): string =>
    alias ? `${LAST.length + 1}${name} as ${alias}` : `${LAST.findIndex((root) => name.startsWith(root)) + 1}${name}`;
  const sorted = imports.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const lines = sorted.map(({ start, end }) => text.slice(start, end)).join('\n');
  return jvm.splice(text, { start: first.start, end: last.end, text: lines });
}
