import type { RepoReader } from 'drover';
import {
  DroverError,
  type Graph,
  graphOf,
  isDeclaration,
  isSource,
  type Link,
  Origins,
  type Role,
  targetOf,
} from 'drover/toolkit';
import picomatch from 'picomatch';
import { isFlagsModule } from './flags.ts';
import { FoundByPath, isTest } from './found-by-path.ts';
import { type Manifest, readManifest } from './manifests.ts';
import type { Settings } from './options.ts';
import { basename, below, dirname, isWithin, join, type Spelling, withoutExtension } from './paths.ts';

export interface Package {
  name: string;
  dir: string;
  repository?: string;
  takes(subpath: string): boolean;
}

/** What the board knows beyond the files. */
interface Standing {
  moving?: ReadonlySet<string>;
  staying?: ReadonlySet<string>;
}

/** One commit of the repository, with the part that each file has in the migration. */
export class Monolith {
  readonly repo: RepoReader;
  readonly settings: Settings;
  readonly graph: Graph;
  readonly origins: Origins;
  readonly tracked: ReadonlySet<string>;
  readonly source: string;
  readonly manifests: ReadonlyMap<string, Manifest>;
  readonly packages: readonly Package[];
  readonly spelling: Spelling;
  readonly #importers = new Map<string, { path: string; link: Link }[]>();
  readonly #roles = new Map<string, Role>();
  readonly found: FoundByPath;
  readonly #standing: Standing;
  readonly isExcluded: (path: string) => boolean;

  static async open(repo: RepoReader, settings: Settings, standing: Standing = {}): Promise<Monolith> {
    if (!repo.files.includes('package.json')) {
      throw new DroverError('no-manifest', 'The repository has no package.json at its root.', 'Add one.');
    }
    const paths = repo.files.filter((path) => basename(path) === 'package.json');
    const manifests = await Promise.all(paths.map(async (path) => [path, await readManifest(repo, path)] as const));
    return new Monolith(repo, settings, standing, new Map(manifests));
  }

  private constructor(repo: RepoReader, settings: Settings, standing: Standing, manifests: Map<string, Manifest>) {
    this.repo = repo;
    this.settings = settings;
    this.manifests = manifests;
    this.#standing = standing;
    this.tracked = new Set(repo.files);
    const holdsSource = (folder: string): boolean =>
      repo.files.some((path) => isWithin(folder, path) && isSource(path));
    this.source = join(settings.source ?? ['src', 'lib'].find(holdsSource) ?? '.', '.').replace(/\/$/, '');
    if (!holdsSource(this.source)) {
      throw new DroverError('no-source', `${this.source} holds no JavaScript or TypeScript.`, 'Correct `source`.');
    }
    this.packages = packagesOf(settings, manifests.get('package.json')?.name);
    this.graph = graphOf(repo, settings);
    for (const { path, links } of this.graph.files.values()) {
      for (const link of links) {
        const target = targetOf(link);
        if (target !== undefined)
          this.#importers.get(target)?.push({ path, link }) ?? this.#importers.set(target, [{ path, link }]);
      }
    }
    this.origins = new Origins(this.graph, this.roleOf);
    this.spelling = spellingOf(this.graph, this.manifestOf(`${this.source}/`).type === 'module');
    const excluded = picomatch([...(settings.exclude ?? [])], { dot: true });
    this.isExcluded = (path) => excluded(below(this.source, path)) || isTest(below(this.source, path));
    this.found = new FoundByPath(this.graph, manifests, (path) =>
      this.importersOf(path).some((each) => !isTest(each.path)),
    );
  }

  importersOf(path: string): readonly { path: string; link: Link }[] {
    return this.#importers.get(path) ?? [];
  }

  manifestPathOf(path: string): string {
    const folder = dirname(`${path}x`);
    const own = join(folder, 'package.json');
    return this.manifests.has(own) || folder === '.' ? own : this.manifestPathOf(folder);
  }

  manifestOf(path: string): Manifest {
    return this.manifests.get(this.manifestPathOf(path)) ?? {};
  }

  /** The package in this repository that holds the file. */
  holderOf(path: string): Package | undefined {
    return this.packages.find(({ dir, repository }) => !repository && isWithin(dir, path));
  }

  packageFor(path: string): Package | undefined {
    return this.packages.find(({ takes }) => takes(below(this.source, path)));
  }

  isModule(path: string): boolean {
    if (/\.(c|m)[jt]s$/.test(path))
      return /\.m[jt]s$/.test(path) || this.graph.files.get(path)?.facts?.isModule === true;
    return this.graph.files.get(path)?.facts?.isModule === true || this.manifestOf(path).type === 'module';
  }

  isFlagFile(path: string): boolean {
    const links = /(^|\/)flag\.\w+$/.test(path) ? (this.graph.files.get(path)?.links ?? []) : [];
    return links.some((link) => isFlagsModule(targetOf(link) ?? ''));
  }

  isSwitch(path: string): boolean {
    return this.graph.files.get(path)?.links.some((link) => this.isFlagFile(targetOf(link) ?? '')) ?? false;
  }

  readonly roleOf = (path: string): Role => {
    const role = this.#roles.get(path) ?? this.#findRole(path);
    this.#roles.set(path, role);
    return role;
  };

  #findRole(path: string): Role {
    if (this.holderOf(path) || isFlagsModule(path)) return 'packaged';
    const isSwapped = this.found.swapped.has(withoutExtension(path));
    if (!isWithin(this.source, path)) {
      return ['package.json', this.manifestPathOf(`${this.source}/`)].includes(this.manifestPathOf(path))
        ? isSwapped
          ? 'swapped'
          : 'stays'
        : 'packaged';
    }
    const importers = this.importersOf(path);
    const isLegacy =
      withoutExtension(basename(path)) === 'legacy' && importers.some((each) => this.isSwitch(each.path));
    if (this.#standing.moving?.has(path) || isLegacy || this.isSwitch(path) || this.isFlagFile(path)) return 'moving';
    if (isSwapped) return 'swapped';
    // What only tests import, or nothing does, is an entry, a route or a worker, which something finds by its path.
    const isFound = importers.every((each) => isTest(each.path)) || importers.some(({ link }) => link.how === 'url');
    const stays =
      isFound ||
      isDeclaration(path) ||
      this.#standing.staying?.has(path) ||
      this.isExcluded(path) ||
      this.found.programs.has(withoutExtension(path)) ||
      this.found.isInLoadedFolder(path);
    return stays || !this.tracked.has(path) || !this.packageFor(path) ? 'stays' : 'moves';
  }
}

export function packagesOf({ packages }: Settings, project: unknown = 'app'): Package[] {
  const own = String(project)
    .toLowerCase()
    .replace(/[^\w@/.-]+/g, '-');
  const byDefault = { name: own.startsWith('@') ? `${own}-modules` : `@${own}/modules` };
  return (packages ?? [byDefault]).map(
    ({ name, dir, files = ['**'], repository }: NonNullable<Settings['packages']>[number]) => ({
      ...{ name, repository, takes: picomatch([...files], { dot: true }) },
      dir: join(dir ?? (repository ? '.' : `packages/${basename(name)}`), '.').replace(/\/$/, ''),
    }),
  );
}

function spellingOf(graph: Graph, isModulePackage: boolean): Spelling {
  const written = [...graph.files.values()].flatMap(({ links }) =>
    links.flatMap((link) => (link.specifier.startsWith('.') && isSource(targetOf(link) ?? '') ? link.specifier : [])),
  );
  if (written.length === 0 ? !isModulePackage : written.filter(isSource).length * 2 < written.length) return 'none';
  return written.some((specifier) => /\.[cm]?tsx?$/.test(specifier) && !isDeclaration(specifier))
    ? 'exact'
    : 'compiled';
}
