import { isSource, loadsIn, programOf, stringOf, walk } from 'drover/toolkit';
import type { Monolith } from './monolith.ts';
import { basename, dirname, withoutExtension } from './paths.ts';

const SETTINGS = /\.(json5?|jsonc|html?|ya?ml|toml|sh|ejs|hbs|erb|php|py|xml)$|(^|\/)(Makefile|Dockerfile|\.\w+rc)$/;
/** These have imports of their own, which the graph does not read. */
const COMPONENTS = /\.(vue|svelte|astro|mdx|coffee)$/;
const LOCKFILE = /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml)$/;

/** The files whose text holds the word, with that text. */
export async function* holding(
  { repo }: Monolith,
  word: string,
  among: (path: string) => boolean,
): AsyncGenerator<[string, string]> {
  for (const path of repo.files.filter(among)) {
    const bytes = Buffer.from(await repo.readBytes(path));
    if (bytes.includes(word)) yield [path, bytes.toString()];
  }
}

/**
 * A file that seems to name this one other than by an import: a page, a setting, a string. Such a path must go on
 * working. `orSpelled` also counts a mock that spells the extension.
 */
export async function namedOutsideImports(
  monolith: Monolith,
  file: string,
  { orSpelled = false } = {},
): Promise<string | undefined> {
  const quoted = (text: string): string => text.replace(/[^\w/]/g, '\\$&');
  const stem = withoutExtension(file);
  const [ending, name] = [quoted(stem.split('/').slice(-2).join('/')), quoted(basename(stem))];
  const extension = '\\.[cm]?[jt]sx?';
  const byPath = new RegExp(
    `(?<![\\w.-])${ending}(${extension}(?![\\w])|(?<=/.+)(?=['"\`]|$))|(?<![\\w.])\\./${name}${extension}(?!\\w)`,
  );
  const word = basename(basename(stem) === 'index' ? dirname(stem) : stem);
  const byName = new RegExp(`/${quoted(word)}(/index)?(${extension})?['"]`);
  const own = (path: string): boolean =>
    path === file || path.startsWith(`${stem}/`) || monolith.holderOf(path) !== undefined;
  const searched = (path: string): boolean =>
    !own(path) && !LOCKFILE.test(path) && (isSource(path) || SETTINGS.test(path) || COMPONENTS.test(path));

  for await (const [path, text] of holding(monolith, word === '.' ? 'index' : word, searched)) {
    if (COMPONENTS.test(path) && byName.test(text)) return path;
    if (!byPath.test(text) && !(orSpelled && byName.test(text))) continue;
    if (!isSource(path) || monolith.graph.files.get(path)?.facts?.error) {
      if (byPath.test(text)) return path;
      continue;
    }
    const program = programOf(path, text);
    const loads = new Map(loadsIn(program).map((load) => [load.source, load]));
    let found = false;
    walk(program, (node) => {
      const value = stringOf(node) ?? '';
      const isSpelledMock =
        orSpelled && loads.get(node)?.how === 'mention' && isSource(value) && byName.test(`${value}'`);
      // A test's title may name a file too, and a path has no spaces.
      found ||= isSpelledMock || (!loads.has(node) && !/\s/.test(value) && byPath.test(value));
    });
    if (found) return path;
  }
  return undefined;
}
