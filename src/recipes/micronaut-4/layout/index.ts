import type { RepoReader } from 'drover';
import { isWithin } from 'drover/toolkit';
import type { Micronaut4Options } from '../options.ts';
import { gradleModules } from './gradle.ts';
import { mavenModules } from './maven.ts';
import { inOrder, type Module } from './module.ts';
import { type PomFile, Poms } from './poms.ts';

const SHARED =
  /^\.github\/workflows\/|(^|\/)(pom\.xml|Dockerfile[^/]*|\.mvn\/.*|\.java-version|\.sdkmanrc|\.tool-versions|\.?mise\.toml)$/;

/** What one commit holds. */
export interface Layout {
  poms: Poms;
  /** Each after those that it uses. */
  modules: Module[];
}

export async function layoutOf(repo: RepoReader, { modules: named }: Micronaut4Options): Promise<Layout> {
  const poms = await Poms.of(named ? { ...repo, files: [] } : repo);
  if (!named) return { poms, modules: [...mavenModules(poms), ...(await gradleModules(repo))] };
  const missing = named.find(({ dir }) => !repo.files.some((file) => isWithin(dir, file)));
  if (missing) throw new Error(`\`modules\` names ${missing.dir}, and the repository has no such folder.`);
  const modules = named.map(
    ({ dir, uses = [] }): Module => ({ dir, root: '.', tool: 'other', pending: true, uses: [...uses], builtFrom: [] }),
  );
  return { poms, modules: inOrder(modules) };
}

export function filesOfCopy({ files }: RepoReader, { file, dir, packaging }: PomFile): string[] {
  return packaging === 'pom' ? [file] : files.filter((each) => isWithin(dir, each));
}

/** The files in a folder that belong neither to a module further down nor to a frozen copy. */
export function ownFiles(repo: RepoReader, { poms, modules }: Layout, dir: string): string[] {
  const frozen = new Set(poms.all.flatMap((pom) => (pom.frozen ? filesOfCopy(repo, pom) : [])));
  const below = modules.filter((other) => other.dir !== dir && isWithin(dir, other.dir));
  return repo.files.filter(
    (file) => isWithin(dir, file) && !frozen.has(file) && !below.some((other) => isWithin(other.dir, file)),
  );
}

/** What belongs to no module, and says how all of them are built. */
export function sharedFiles(repo: RepoReader, layout: Layout): string[] {
  if (layout.modules.some(({ dir }) => dir === '.')) return [];
  return ownFiles(repo, layout, '.').filter((file) => SHARED.test(file));
}
