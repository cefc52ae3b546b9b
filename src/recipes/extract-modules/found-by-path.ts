import { type Graph, isDeclaration, isSource } from 'drover/toolkit';
import { type Manifest, rangeIn } from './manifests.ts';
import { dirname, isWithin, join, withoutExtension } from './paths.ts';

const NO_PRODUCT =
  /(^|\/)(__\w+__|tests?|e2e|cypress|fixtures?|integration-tests[^/]*|\.[^/]+)\/|(^|[/._-])(test|spec|stories|story|cy|bench|config)\.[cm]?[jt]sx?$/;
/** Their routes are the files of a folder. */
const ROUTERS = [
  'next',
  'nuxt',
  'gatsby',
  'astro',
  'expo-router',
  '@remix-run/dev',
  '@react-router/dev',
  '@sveltejs/kit',
  '@tanstack/router-plugin',
];
const ROUTE_FOLDERS = ['pages', 'app', 'routes'].flatMap((name) => [name, `src/${name}`]);
const PLATFORM = /\.(ios|android|native|web|browser|node|prod|production|dev|development)$/;

export const isTest = (path: string): boolean => NO_PRODUCT.test(path);

const pathsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(pathsIn);

/** The files that a build, a framework or a computed import finds without a plain import. Sets hold paths with no extension. */
export class FoundByPath {
  /** A `package.json` names them, so their paths must go on working. */
  readonly entries = new Set<string>();
  readonly programs = new Set<string>();
  /** Some builds put another file in their place. */
  readonly swapped = new Set<string>();
  /** Computed imports that could load any file. */
  readonly untraced: { path: string; text: string }[] = [];
  readonly #folders: string[] = [];
  /** Of folders that are named through an alias, or from a root that is not known. */
  readonly #endings: string[] = [];

  constructor(graph: Graph, manifests: ReadonlyMap<string, Manifest>, isImported: (path: string) => boolean) {
    for (const [path, manifest] of manifests) this.#readManifest(graph, dirname(path), manifest);
    for (const { path, facts } of graph.files.values()) {
      for (const text of facts?.computed ?? []) this.#readComputed(path, text);
      const stem = withoutExtension(path);
      const isVariant = facts && !isTest(path) && !isDeclaration(path) && (PLATFORM.test(stem) || !isImported(path));
      if (isVariant && /\.[^./]+$/.test(stem)) this.swapped.add(stem).add(stem.replace(/\.[^./]+$/, ''));
    }
  }

  /** Whatever lies in such a folder is loaded, as a switch's files would be. */
  isInLoadedFolder(path: string): boolean {
    return (
      this.#folders.some((folder) => isWithin(folder, path)) ||
      this.#endings.some((ending) => `/${path}`.includes(ending))
    );
  }

  #readManifest(graph: Graph, folder: string, manifest: Manifest): void {
    const { main = 'index.js', module, browser, source, exports, imports, bin } = manifest;
    const add = (set: Set<string>, paths: readonly string[]): void => {
      for (const path of paths) set.add(withoutExtension(join(folder, path)));
    };
    const addChoices = (value: unknown): void => {
      const choices = new Set(pathsIn(value).filter((path) => isSource(path) && !isDeclaration(path)));
      const present = [...choices].filter((path) => path.includes('*') || graph.files.has(join(folder, path)));
      if (present.length < 2) return;
      add(this.swapped, present);
      for (const path of present)
        if (path.includes('*')) this.#folders.push(join(folder, dirname(path.replace(/\*.*/, 'x'))));
    };
    add(this.entries, pathsIn([main, module, browser, source, exports]));
    add(this.programs, pathsIn(bin));
    for (const map of [browser, manifest['react-native']]) {
      if (typeof map === 'object') add(this.swapped, [...Object.keys(map ?? {}), ...pathsIn(map)]);
      else if (map) addChoices([main, map]);
    }
    const bySubpath = typeof exports === 'object' && Object.keys(exports ?? {}).some((key) => key.startsWith('.'));
    for (const entry of [...Object.values(imports ?? {}), ...(bySubpath ? Object.values(exports ?? {}) : [exports])])
      addChoices(entry);
    if (ROUTERS.some((name) => rangeIn(manifest, name)))
      this.#folders.push(...ROUTE_FOLDERS.map((name) => join(folder, name)));
  }

  #readComputed(path: string, text: string): void {
    const code = text.replace(/\/\*.*?\*\//gs, '');
    const folderOf = (start: string): string => (code.startsWith('require.context') ? start : dirname(`${start}x`));
    const fromHere =
      /^[\w.]+\(\s*(?:[\w.]+\(\s*|`\$\{)?(?:__dirname|import\.meta\.dirname)(?:\}([^`$]*)|\s*\+\s*['"]([^'"]*)|((?:\s*,\s*['"][^'"]*['"])*))/.exec(
        code,
      );
    const start = /^[\w.]+\(\s*\[?\s*['"`]([^'"`$*{]*)/.exec(code)?.[1];
    if (fromHere) {
      const parts = [...(fromHere[3] ?? '').matchAll(/['"]([^'"]*)['"]/g)].map(([, part]) => String(part));
      this.#folders.push(
        join(
          dirname(path),
          dirname(`${fromHere[1] ?? fromHere[2] ?? ''}x`).replace(/^\//, ''),
          ...parts.filter((part) => !/\.\w+$/.test(part)),
        ),
      );
    } else if (start?.startsWith('.')) this.#folders.push(join(dirname(path), folderOf(start), '.').replace(/\/$/, ''));
    else {
      const ending = folderOf(start ?? '')
        .split('/')
        .slice(1)
        .join('/');
      if (ending) this.#endings.push(`/${ending}/`);
      // With a name at its start it is a package, and no file of this repository.
      else if (!/^(?![@~#]\/|src\/)[@\w][\w./-]*[/-]$/.test(start ?? '')) this.untraced.push({ path, text });
    }
  }
}
