import { posix } from 'node:path';
import type { RepoReader } from 'drover';
import { isWithin, jvm } from 'drover/toolkit';
import { buildFilesIn, inOrder, type Module, textOf } from './module.ts';

const SCRIPT = /^(build|settings)\.gradle(\.kts)?$/;
const SETTINGS = /^settings\.gradle(\.kts)?$/;
const INCLUDED = /includeBuild[\s(]{1,9}["']([^"'\n]+)/g;
const BUILD_FILE = /\.gradle(\.kts)?$|\.versions\.toml$|(^|\/)gradle\.properties$/;
/** The forms in which a build gives the framework's own version, and not a module's or a plugin's. */
const VERSION =
  /\bmicronaut(?:[-_.]?platform)?(?:[-_.]?version)?["']?\s*[=:]\s*["']?(\d+)\.|io\.micronaut(?:\.platform)?:micronaut-(?:bom|platform|inject|runtime):(\d+)\.|\bmicronaut\s*\{[^}]{0,500}?\bversion\b[\s(=]{1,9}["'](\d+)\./gi;

/** A build's projects share one Gradle and one version of each plugin, so they can only move together. */
export async function gradleModules(repo: RepoReader): Promise<Module[]> {
  const folders = [...new Set(buildFilesIn(repo, SCRIPT).map((file) => posix.dirname(file)))];
  const roots = folders.filter(
    (dir) =>
      !repo.files.includes(posix.join(dir, 'pom.xml')) &&
      !folders.some((other) => other !== dir && isWithin(other, dir)),
  );
  const modules: Module[] = [];
  for (const dir of roots) {
    const pending = (await gradleHoldsBack(repo, dir)) !== undefined;
    const settings = buildFilesIn(repo, SETTINGS).find((file) => posix.dirname(file) === dir);
    const included = [...(settings ? await textOf(repo, settings) : '').matchAll(INCLUDED)];
    const uses = included
      .map(([, path = '']) => posix.join(dir, path, '.').replace(/\/$/, ''))
      .filter((other) => roots.includes(other));
    modules.push({ dir, root: dir, tool: 'gradle', pending, uses, builtFrom: uses });
  }
  return inOrder(modules);
}

/** Why a build is not on Micronaut 4, if it is not and should be. */
export async function gradleHoldsBack(repo: RepoReader, dir: string): Promise<string | undefined> {
  let [mentions, isNew] = [false, false];
  for (const file of repo.files.filter(
    (each) => isWithin(dir, each) && BUILD_FILE.test(each) && !/src\/\w+\/resources\//.test(each),
  )) {
    const text = (await textOf(repo, file)).replace(/^[ \t]*(#|\/\/).*/gm, '');
    mentions ||= text.includes('io.micronaut');
    isNew ||= text.includes('io.micronaut.platform') || /io\.micronaut[\w.]*["')\s]+version[\s("']+[4-9]\./.test(text);
    for (const match of text.matchAll(VERSION)) {
      const major = Number(match.slice(1).find(Boolean));
      if (major < 4) return `${file}:${jvm.lineAt(text, match.index)} asks for Micronaut ${major}`;
      isNew = true;
    }
  }
  return mentions && !isNew ? 'no file of its build shows Micronaut 4' : undefined;
}
