import { posix } from 'node:path';
import { DroverError } from '../model/errors.ts';
import { LANGUAGES, type Language } from '../model/language.ts';
import { memoise } from '../workspace/toolchains/memoise.ts';
import type { Adapter, AdapterOptions, Parts, Root } from './part.ts';
import { rootsInScope } from './scope.ts';

const MANIFESTS: Record<Language, RegExp> = {
  nodejs: /(?<=^|\/)package\.json$/,
  python:
    /(?<=^|\/)(pyproject\.toml|setup\.(py|cfg)|requirements\/[^/]+\.txt|requirements[^/]*\.txt|[^/]+[-_]requirements\.txt)$/,
  go: /(?<=^|\/)go\.(mod|work)$/,
  rust: /(?<=^|\/)Cargo\.toml$/,
  java: /(?<=^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
};

/** What lies in these is no part of the product, and often cannot be built where it lies. */
const LEFT_OUT =
  /(^|\/)(\.[^/]+|node_modules|vendor|third[-_]?party|_*(fixtures?|tests?)_*|testdata|resources|examples?|samples?|templates?|docs?|website|bench(es|marks?)?|fuzz|buildSrc)(\/|$)/i;
const MAX_ROOTS = 100;

export const isManifest = (file: string, language: Language): boolean => MANIFESTS[language].test(file);

/** The folders that hold a manifest of this language, parents first. */
export function manifestFolders(files: readonly string[], language: Language, named: readonly string[] = []): string[] {
  const folders = files.flatMap((file) => {
    const start = MANIFESTS[language].exec(file)?.index;
    return start === undefined ? [] : posix.join(file.slice(0, start), '.').replace(/\/$/, '');
  });
  const depthOf = (dir: string): number => (dir === '.' ? 0 : dir.split('/').length);
  return [...new Set(folders)]
    .filter((dir) => !LEFT_OUT.test(dir) || named.includes(dir))
    .sort((a, b) => depthOf(a) - depthOf(b));
}

/** An adapter loads only for a repository that has one of its manifests. */
export function partsOfAll(node: Adapter, options: AdapterOptions): Parts {
  const loaders: Record<Language, () => Promise<Adapter>> = {
    nodejs: async () => node,
    python: async () => (await import('./python/index.ts')).pythonAdapter(options),
    go: async () => (await import('./go/index.ts')).goAdapter(options),
    rust: async () => (await import('./rust/index.ts')).rustAdapter(options),
    java: async () => (await import('./java/index.ts')).javaAdapter(options),
  };
  const once = memoise<Adapter>();
  const adapterOf = (language: Language): Promise<Adapter> => once(language, loaders[language]);
  return {
    async find(checkout, languages, scope) {
      const { files } = checkout;
      const roots: Root[] = [];
      for (const language of LANGUAGES.filter((each) => languages.includes(each))) {
        const folders = manifestFolders(files, language, scope);
        if (folders.length === 0) continue;
        const adapter = await adapterOf(language);
        // A manifest that cannot be read still marks a project, which says what is wrong when it is opened.
        const dirs = await adapter.roots(checkout, folders).catch((error: unknown) => {
          if (error instanceof DroverError) return folders;
          throw error;
        });
        const gated = scope ? await rootsInScope(adapter, checkout, { roots: dirs, folders, scope }) : dirs;
        roots.push(...gated.map((dir) => ({ language, dir })));
      }
      if (roots.length > MAX_ROOTS && !scope) {
        const message = `The repository holds ${roots.length} separate projects, and Drover takes up to ${MAX_ROOTS}.`;
        throw new DroverError('too-many-projects', message, 'Name fewer ecosystems.');
      }
      return roots.sort((a, b) => Number(b.dir === '.') - Number(a.dir === '.'));
    },
    open: async (language, place) => (await adapterOf(language)).open(place),
  };
}
