// Which modules the JVM skills' rules may edit.

import { posix } from 'node:path';
import type { Fix, RuleRepo } from 'drover';
import { jvm } from 'drover/toolkit';

export interface Module {
  dir: string;
  buildFile: string;
  /** Its build file and those in the folders above, from which it most likely inherits. */
  build: string;
  /** Without those of the modules below it. */
  files: string[];
}

/** Copies that stay on Micronaut 3, for the services that have not moved yet. */
const FROZEN = /(^|\/)pom-micronaut-3\.xml$|-micronaut-3\//;

/** The row's own files. A row with no scope owns its whole repository. */
export function ownedFiles({ row, files }: RuleRepo): string[] {
  const scope = row['plan:scope'];
  const folders: unknown[] = Array.isArray(scope) ? scope : ['.'];
  return files.filter((file) => !FROZEN.test(file) && folders.some((dir) => dir === '.' || file.startsWith(`${dir}/`)));
}

/** The row's own modules that are built with Micronaut. */
export async function micronautModules(repo: RuleRepo): Promise<Module[]> {
  const buildFiles = repo.files.filter(jvm.isBuildFile);
  const filesOf = new Map<string, string[]>();
  for (const file of ownedFiles(repo)) {
    const buildFile = jvm.buildFileOf(file, buildFiles);
    if (buildFile) (filesOf.get(buildFile) ?? filesOf.set(buildFile, []).get(buildFile))?.push(file);
  }
  const modules: Module[] = [];
  for (const [buildFile, files] of filesOf) {
    if (!files.includes(buildFile)) continue;
    const above = buildFiles.filter((one) => !one.includes('/') || buildFile.startsWith(`${posix.dirname(one)}/`));
    const build = (await Promise.all(above.map((one) => repo.read(one)))).join('\n');
    if (/\b(io|libs|mn|plugins)\.micronaut\b/.test(build)) {
      modules.push({ dir: posix.dirname(buildFile), buildFile, build, files });
    }
  }
  return modules;
}

export const isSource = (file: string): boolean => /\.(java|kt)$/.test(file);

/** One fix that writes these texts, or none when there are none. */
export function fixOf(kind: Fix['kind'], summary: string, edits: ReadonlyMap<string, string>): Fix[] {
  const apply = async (repo: RuleRepo): Promise<void> => {
    for (const [file, text] of edits) await repo.write(file, text);
  };
  return edits.size > 0 ? [{ kind, summary, apply }] : [];
}
