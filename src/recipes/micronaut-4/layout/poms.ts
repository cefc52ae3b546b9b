import { posix } from 'node:path';
import type { RepoReader } from 'drover';
import { jvm } from 'drover/toolkit';
import { buildFilesIn, textOf } from './module.ts';

/** Ends the artifact, the folder or the file name of a frozen copy. */
export const FROZEN = '-micronaut-3';
/** A name alone must never get a folder deleted. */
export const FROZEN_MARK =
  /\r?\n?<!-- A frozen copy of (.+?), for what is still on Micronaut 3\.[^>]*?\(([\da-f]{12})\) -->/;

export interface PomFile extends jvm.Pom {
  file: string;
  dir: string;
  /** For a frozen copy, its original's file, and the digest that the copy was made with. */
  frozen?: { original: string; digest: string };
}

/** A place where a POM names another of the repository. */
export interface Reference extends jvm.Declared {
  to: PomFile;
  /** Maven takes it from the repository, and not from a registry. */
  isLocal: boolean;
}

const MAX_PARENTS = 30;
const NAMING = ['parent', 'dependency', 'path', 'annotationProcessorPath', 'exclusion', 'artifactItem'];

/** Every POM of a repository, and how they bear on each other. */
export class Poms {
  readonly all: readonly PomFile[];
  readonly #byFile: Map<string, PomFile>;
  readonly #byName = new Map<string, PomFile[]>();
  readonly #aggregators = new Map<PomFile, PomFile>();
  readonly #references = new Map<PomFile, Reference[]>();

  static async of(repo: RepoReader): Promise<Poms> {
    const poms: PomFile[] = [];
    for (const file of buildFilesIn(repo, /^pom(-micronaut-3)?\.xml$/)) {
      const text = await textOf(repo, file);
      const [, original, digest = ''] = FROZEN_MARK.exec(text) ?? [];
      if (!original && posix.basename(file) !== 'pom.xml') continue;
      poms.push({
        ...jvm.readPom(text, file),
        file,
        dir: posix.dirname(file),
        frozen: original ? { original, digest } : undefined,
      });
    }
    return new Poms(poms);
  }

  private constructor(all: readonly PomFile[]) {
    this.all = all;
    this.#byFile = new Map(all.map((pom) => [pom.file, pom]));
    for (const pom of all) {
      this.#byName.set(jvm.nameOf(pom), [...(this.#byName.get(jvm.nameOf(pom)) ?? []), pom]);
      for (const { text } of sectionsOf(pom).flatMap(({ modules }) => modules)) {
        const member = this.at(pom, text);
        if (member && member !== pom) this.#aggregators.set(member, pom);
      }
    }
  }

  /** The POM that a `module` or a `relativePath` leads to. */
  at({ dir }: PomFile, path: string): PomFile | undefined {
    const joined = posix.join(dir, path.replaceAll('\\', '/'));
    return this.#byFile.get(joined.endsWith('.xml') ? joined : posix.join(joined, 'pom.xml'));
  }

  originalOf = (pom: PomFile): PomFile => this.#byFile.get(pom.frozen?.original ?? '') ?? pom;

  aggregatorOf = (pom: PomFile): PomFile | undefined => this.#aggregators.get(pom);

  rootOf = (pom: PomFile): PomFile => chain(pom, this.aggregatorOf).at(-1) ?? pom;

  /** The POM itself, and then its parents in the repository. */
  lineageOf = (pom: PomFile): PomFile[] => chain(pom, (each) => this.#parentOf(each));

  /** Its lineage, and that of each BOM or bare list of dependencies that it takes from the repository. */
  shapersOf(pom: PomFile): PomFile[] {
    const shapers = new Set(this.lineageOf(pom));
    for (const shaper of shapers) {
      const boms = this.referencesIn(shaper).filter(
        ({ element, isLocal, to }) => isLocal && element.name === 'dependency' && to.packaging === 'pom',
      );
      for (const each of boms.flatMap(({ to }) => this.lineageOf(to))) shapers.add(each);
    }
    return [...shapers];
  }

  referencesIn(pom: PomFile): Reference[] {
    const known = this.#references.get(pom);
    if (known) return known;
    const elements = NAMING.flatMap((name) => everywhere(pom.element, name));
    const found = elements.map(jvm.declared).flatMap((declared): Reference | [] => {
      const to = declared.element.name === 'parent' ? this.#parentOf(pom) : this.#named(pom, declared);
      if (!to || to === pom) return [];
      const isLocal = declared.element.name === 'parent' || this.#isBuiltWith(pom, declared, to);
      return { ...declared, to, isLocal };
    });
    this.#references.set(pom, found);
    return found;
  }

  /** With the properties that the repository defines filled in. */
  expand(pom: PomFile, text: string, depth = 0): string {
    const own: Record<string, string | undefined> = {
      ...{ groupId: pom.group, version: pom.version },
      ...{ 'parent.groupId': pom.parent?.group, 'parent.version': pom.parent?.version },
    };
    return text.replace(/\$\{(project\.)?([^}]+)\}/g, (whole, isOwn: string | undefined, name: string) => {
      const value = isOwn
        ? own[name]
        : this.lineageOf(pom).flatMap(({ properties }) => properties.get(name)?.text ?? [])[0];
      return typeof value !== 'string' || depth > 5 ? whole : this.expand(pom, value, depth + 1);
    });
  }

  #parentOf(pom: PomFile): PomFile | undefined {
    const { parent } = pom;
    if (!parent) return undefined;
    const beside = parent.relativePath ? this.at(pom, parent.relativePath) : undefined;
    return this.#byName
      .get(jvm.nameOf(parent))
      ?.find(
        (other) =>
          (other === beside || this.rootOf(other) === this.rootOf(pom)) && mayBeSame(other.version, parent.version),
      );
  }

  #named(pom: PomFile, { group, artifact }: jvm.Coordinates): PomFile | undefined {
    const candidates = this.#byName.get(this.expand(pom, `${group}:${artifact}`)) ?? [];
    return candidates.find((other) => this.rootOf(other) === this.rootOf(pom)) ?? candidates[0];
  }

  #isBuiltWith(pom: PomFile, declared: jvm.Declared, to: PomFile): boolean {
    const managed = this.lineageOf(pom).flatMap((each) => each.managed);
    const version = declared.version ?? managed.find(({ artifact }) => artifact === declared.artifact)?.version;
    const [wanted, built] = [version && this.expand(pom, version), to.version && this.expand(to, to.version)];
    return this.rootOf(to) === this.rootOf(pom) && mayBeSame(wanted, built);
  }
}

export const sectionsOf = (pom: jvm.Pom): jvm.PomSection[] => [pom, ...pom.profiles];

const mayBeSame = (one = '', other = ''): boolean => one === other || !one || !other || /[$[(]/.test(one + other);

const everywhere = (element: jvm.Element, name: string): jvm.Element[] =>
  element.children.flatMap((child) => [...(child.name === name ? [child] : []), ...everywhere(child, name)]);

function chain(first: PomFile, next: (pom: PomFile) => PomFile | undefined): PomFile[] {
  const all = new Set([first]);
  for (const pom of all) {
    const following = next(pom);
    if (following && all.size <= MAX_PARENTS) all.add(following);
  }
  return [...all];
}
