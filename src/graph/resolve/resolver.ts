import { isBuiltin } from 'node:module';
import { dirname, join, resolve as resolvePath } from 'node:path';
import { type NapiResolveOptions, ResolverFactory, type TsconfigResult } from 'oxc-resolver';
import picomatch from 'picomatch';
import { DroverError, messageOf } from '../../model/errors.ts';
import { reachedFrom } from '../components.ts';
import { isTypeScript } from '../file-kinds.ts';
import type { Graph, Import, Resolution } from '../graph.ts';
import type { Listing } from '../listing.ts';
import { type Alias, applyAlias, configuredAliases } from './aliases.ts';
import { ancestorsOf, Manifests, packageNameOf } from './manifests.ts';

export interface ResolverOptions {
  /** Paths from the root, by specifier. They come before those that are found. */
  aliases?: Readonly<Record<string, string>>;
  /** Globs of specifiers that a bundler or the runtime provides. */
  externals?: readonly string[];
}

export interface Resolver extends Pick<Graph, 'resolve'> {
  /** Which imports the compiler keeps though no value uses them. */
  keptImports(path: string): 'all' | 'metadata' | undefined;
  inputs: Set<string>;
}

const [JS, TS] = [
  ['.js', '.jsx', '.mjs', '.cjs'],
  ['.ts', '.tsx', '.mts', '.cts'],
];
const UNRESOLVED: Resolution = { type: 'unresolved' };

export function openResolver(listing: Listing, { aliases: given = {}, externals = [] }: ResolverOptions): Resolver {
  const { root } = listing;
  const inputs = new Set(
    ancestorsOf(root).flatMap((folder) =>
      ['node_modules', 'package.json', 'tsconfig.json', 'jsconfig.json'].map((name) => join(folder, name)),
    ),
  );
  const manifests = new Manifests(listing, inputs);
  const aliases: Alias[] = [
    ...Object.entries(given).map(([name, path]) => ({ scope: root, name, target: resolvePath(root, path) })),
    ...configuredAliases(listing, manifests),
  ];
  const isExternal = picomatch([...externals], { dot: true });
  const shared = new ResolverFactory({ tsconfig: 'auto' });
  const tsconfigs = new Map<string, TsconfigResult | null>();

  function tsconfigOf(file: string): TsconfigResult | null {
    try {
      const found = tsconfigs.has(dirname(file))
        ? (tsconfigs.get(dirname(file)) ?? null)
        : shared.findTsconfigSync(file);
      for (const path of found?.tsconfigFilePaths ?? []) inputs.add(path);
      tsconfigs.set(dirname(file), found);
      return found;
    } catch (error) {
      throw new DroverError('bad-tsconfig', `The tsconfig of ${file} cannot be read: ${messageOf(error)}`, 'Mend it.');
    }
  }

  const tracked = reachedFrom(new Set(listing.paths.map(dirname)), (folder) => [dirname(folder)]);
  // As with TypeScript's project references, what a package builds stands for its source.
  const sources = [...manifests.workspaces.values()].flatMap((folder) => {
    const { outDir, rootDir = 'src' } = Object(manifests.json(folder, 'tsconfig.json').compilerOptions);
    const built = typeof outDir === 'string' ? [outDir] : [];
    return [...new Set([...built, 'dist', 'build', 'lib'].map((name) => resolvePath(folder, name)))]
      .filter((dir) => !tracked.has(dir.slice(root.length + 1)))
      .map((dir) => [dir, [resolvePath(folder, String(rootDir))]]);
  });
  const sourcesByOutput = Object.fromEntries(sources);
  const factories = new Map<string, ResolverFactory>();
  function factoryFor(typed: boolean, condition: string, intoWorkspace: boolean): ResolverFactory {
    const key = `${typed} ${condition} ${intoWorkspace}`;
    const alias = intoWorkspace ? sourcesByOutput : undefined;
    const factory = factories.get(key) ?? shared.cloneWithOptions({ ...optionsFor(typed, condition), alias });
    factories.set(key, factory);
    return factory;
  }

  function placed(found: string, specifier: string): Resolution {
    const file = found.replace(/[?#][^/]*$/, (suffix) => (specifier.endsWith(suffix) ? '' : suffix));
    const name = packageNameOf(specifier);
    if (!file.startsWith(`${root}/`) || file.includes('/node_modules/', root.length)) {
      return { type: 'package', name: name ?? specifier };
    }
    const isMember = name !== undefined && file.startsWith(`${manifests.workspaces.get(name)}/`);
    return { type: 'file', path: file.slice(root.length + 1), workspace: isMember ? name : undefined };
  }

  function find(file: string, specifier: string, how: Import['how']): Resolution {
    const [typed, name] = [isTypeScript(file), packageNameOf(specifier)];
    const [member, below] = [manifests.workspaces.get(name ?? ''), specifier.slice(name?.length)];
    for (const condition of [how === 'require' ? 'require' : 'import', 'any']) {
      const direct = (): string | undefined =>
        factoryFor(typed, condition, false).resolveFileSync(file, specifier).path;
      const inMember = (): string | undefined =>
        member &&
        factoryFor(typed, condition, true).sync(member, manifests.exports(member) ? specifier : `./${below}`).path;
      const first = direct();
      // An installed link leads to what the package has built.
      const isBuilt = member && first && sources.some(([dir]) => first.startsWith(`${dir}/`));
      const found = first && !isBuilt ? first : (inMember() ?? first);
      if (found) return placed(found, specifier);
      if (isBuiltin(specifier)) return { type: 'builtin' };
      if (name && !member && manifests.provides(dirname(file), name)) return { type: 'package', name };
      if (specifier.startsWith('.')) break;
    }
    return UNRESOLVED;
  }

  function resolveAfresh(file: string, written: string, how: Import['how']): Resolution {
    // webpack's loaders come before the path.
    const specifier = written.slice(written.lastIndexOf('!') + 1);
    if (specifier.startsWith('node:')) return { type: 'builtin' };
    if (isExternal(specifier) || /^[a-z][\w+-]*:/.test(specifier)) return { type: 'builtin' };
    for (const alias of specifier.startsWith('.') ? [] : aliases) {
      const aliased = file.startsWith(`${alias.scope}/`) && applyAlias(alias, specifier);
      const found = aliased ? find(file, aliased, how) : UNRESOLVED;
      if (found.type !== 'unresolved')
        return found.type === 'package' ? { type: 'package', name: packageNameOf(specifier) ?? specifier } : found;
    }
    return find(file, specifier, how);
  }

  const homes = [...listing.paths.filter((path) => path.endsWith('/package.json')), ...listing.installed];
  const boundaries = new Set(homes.map((path) => dirname(join(root, path))));
  const scopes = new Map<string, string>();
  /** A bare specifier leads to the same place from all files of one package and tsconfig. */
  function scopeOf(file: string): string {
    const folder = dirname(file);
    const scope =
      scopes.get(folder) ??
      `${ancestorsOf(folder).find((each) => boundaries.has(each))}\0${tsconfigOf(file)?.tsconfigFilePaths[0]}`;
    scopes.set(folder, scope);
    return scope;
  }

  const known = new Map<string, Resolution>();
  return {
    inputs,
    resolve(from, specifier, how = 'import') {
      const file = `${root}/${from}`;
      const scope = scopeOf(file);
      const key = `${/^\.|!/.test(specifier) ? dirname(from) : scope}\0${specifier}\0${isTypeScript(from)}${how === 'require'}`;
      const resolution = known.get(key) ?? resolveAfresh(file, specifier, how);
      known.set(key, resolution);
      return resolution;
    },
    keptImports(path) {
      const options = tsconfigOf(`${root}/${path}`)?.tsconfig.compilerOptions ?? {};
      const { verbatimModuleSyntax, preserveValueImports, importsNotUsedAsValues = 'remove' } = options;
      if (verbatimModuleSyntax || preserveValueImports || importsNotUsedAsValues !== 'remove') return 'all';
      return options.emitDecoratorMetadata ? 'metadata' : undefined;
    },
  };
}

/** Where `a.js` and `a.ts` both exist, each language means its own. A declaration stands in only for what has no code. */
function optionsFor(typed: boolean, condition: string): NapiResolveOptions {
  const inOrder = (js: string, ...ts: string[]): string[] => (typed ? [...ts, js] : [js, ...ts]);
  return {
    tsconfig: 'auto',
    extensions: [...(typed ? [...TS, ...JS] : [...JS, ...TS]), '.json', '.vue', '.d.ts'],
    extensionAlias: {
      '.js': [...inOrder('.js', '.ts', '.tsx'), '.jsx', '.d.ts'],
      '.jsx': inOrder('.jsx', '.tsx'),
      '.mjs': [...inOrder('.mjs', '.mts'), '.d.mts'],
      '.cjs': [...inOrder('.cjs', '.cts'), '.d.cts'],
    },
    conditionNames:
      condition === 'any' ? ['import', 'require', 'browser', 'source', 'development', 'types'] : [condition, 'node'],
    mainFields: ['source', 'module', 'main', 'types'],
    nodePath: false,
  };
}
