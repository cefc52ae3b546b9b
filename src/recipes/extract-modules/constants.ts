import type { Repo } from 'drover';
import { declaredBy, parse } from 'drover/toolkit';
import MagicString from 'magic-string';
import { Manner } from './manner.ts';
import { namedOutsideImports } from './mentions.ts';
import type { Monolith } from './monolith.ts';
import { constantsFileOf, exportOf, type Packed, specifierOf } from './parcel.ts';
import { join } from './paths.ts';

/**
 * Moves literals ahead of a file that cannot move yet, which then passes them on. A primitive has no identity, so this
 * needs no flag. Gives the exports to declare.
 */
export async function moveConstants(
  repo: Repo,
  monolith: Monolith,
  { constants, home }: Packed,
): Promise<Record<string, string>> {
  const exports: Record<string, string> = {};
  for (const [file, names] of constants) {
    const [text, subpath] = [await repo.read(file), constantsFileOf(monolith, file)];
    const [edited, manner] = [new MagicString(text), new Manner(text)];
    const { program, comments } = parse(file, text).result;
    const moved: string[] = [];
    for (const statement of program.body) {
      const [name = ''] = statement.type === 'ExportNamedDeclaration' ? declaredBy(statement) : [];
      if (!names.has(name) || Object(statement).declaration.type !== 'VariableDeclaration') continue;
      const doc = comments.find(
        ({ end, value }) => value.startsWith('*') && /^\r?\n$/.test(text.slice(end, statement.start)),
      );
      const start = doc?.start ?? statement.start;
      moved.push(text.slice(start, statement.end));
      edited.overwrite(start, statement.end, manner.lines(`export { ${name} };`));
    }
    const line = `import { ${[...names].join(', ')} } from ${manner.string(specifierOf(home.name, subpath))};`;
    const lastImport = program.body.findLast(({ type }) => type === 'ImportDeclaration');
    if (lastImport) edited.appendLeft(lastImport.end, manner.lines('', line));
    else edited.appendLeft(program.body.find((each) => !Object(each).directive)?.start ?? 0, manner.lines(line, ''));
    const namer = await namedOutsideImports(monolith, file);
    const swapping = `${namer} seems to name this path. A build that swaps the file for another would no longer swap what moved.`;
    if (namer) repo.report({ code: 'path-named', file, message: swapping, risk: 4, needsPerson: true });
    await repo.write(file, edited.toString());

    const path = join(home.dir, subpath);
    await repo.write(path, (monolith.tracked.has(path) ? await repo.read(path) : '') + manner.file(...moved));
    exports[exportOf(subpath)] = `./${subpath}`;
    repo.report({ code: 'constants-moved', file, message: `${[...names].join(', ')} moved to ${path}.` });
  }
  return exports;
}
