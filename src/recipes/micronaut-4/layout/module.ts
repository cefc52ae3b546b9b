import { posix } from 'node:path';
import type { RepoReader } from 'drover';

/** What one row moves: a Maven module, a whole Gradle build, or a folder that the options name. */
export interface Module {
  dir: string;
  tool: 'maven' | 'gradle' | 'other';
  /** The folder in which its build starts. */
  root: string;
  /** It has yet to move. */
  pending: boolean;
  /** The folders of the modules that it depends on. */
  uses: string[];
  /** Those of them that it is built from as they are in the repository: no frozen copy, and no published version. */
  builtFrom: string[];
}

/** Build files in these are samples or test data. */
const ASIDE = /(^|\/)(\.[^/]+|node_modules|buildSrc|src\/(main|test|it)|archetype-resources)\//;

export const buildFilesIn = ({ files }: RepoReader, name: RegExp): string[] =>
  files.filter((file) => name.test(posix.basename(file)) && !ASIDE.test(file));

/** Where `read` succeeds, this gives the same. What is looked for is ASCII, so any other encoding still shows it. */
export const textOf = async (repo: RepoReader, file: string): Promise<string> =>
  new TextDecoder('utf-8', { ignoreBOM: true }).decode(await repo.readBytes(file));

/** Each module after those that it uses. */
export function inOrder(modules: readonly Module[]): Module[] {
  const byDir = new Map(modules.map((module) => [module.dir, module]));
  const [seen, ordered] = [new Set<Module>(), [] as Module[]];
  function visit(module: Module | undefined): void {
    if (!module || seen.has(module)) return;
    seen.add(module);
    for (const dir of module.uses) visit(byDir.get(dir));
    ordered.push(module);
  }
  modules.forEach(visit);
  return ordered;
}
