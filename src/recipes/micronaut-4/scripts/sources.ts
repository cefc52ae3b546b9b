import { posix } from 'node:path';
import { jvm } from 'drover/toolkit';
import { optionalPackages } from './coordinates.ts';
import { hasFallback, keepFallbacks } from './fallbacks.ts';
import { objectsToClasses } from './kotlin-objects.ts';
import { isSource, micronautModules } from './modules.ts';
import { newName } from './new-names.ts';
import { renameMessageKeys, renameTypes } from './rename-types.ts';
import { addRequestTypes } from './request-types.ts';
import type { Work } from './work.ts';

/** Every source of the repository, if one of these files may hold an object that is a bean. */
export async function possibleUsers(work: Work, files: readonly string[]): Promise<Map<string, string>> {
  const sources = new Map<string, string>();
  for (const file of files.filter((one) => one.endsWith('.kt'))) {
    if (!/@[A-Z][^{}]*?(?<!companion)\sobject\s+\w/.test(await work.peek(file))) continue;
    for (const other of work.repo.files.filter(isSource)) sources.set(other, await work.peek(other));
    break;
  }
  return sources;
}

export async function upgradeSources(work: Work): Promise<void> {
  const users = await possibleUsers(work, work.own);
  for (const module of await micronautModules(work)) {
    const optional = optionalPackages(module);
    const sources = module.files.filter(isSource);
    let recovers = false;
    for (const file of sources) recovers ||= hasFallback(await work.peek(file));
    for (const file of sources) {
      await work.edit(file, (text) => {
        const renamed = objectsToClasses(file, addRequestTypes(file, renameTypes(file, text, optional)), users);
        const result = recovers ? keepFallbacks(file, renamed) : renamed;
        // Tokens alone would let a Java file with a syntax error be edited.
        if (result !== text && file.endsWith('.java')) jvm.parseSource(file, text);
        return result;
      });
    }
    for (const file of module.files) {
      if (/\/resources\/.*\.properties$/.test(file)) await work.edit(file, renameMessageKeys, /javax\.validation/);
      const service = file.includes('META-INF/services/') && newName(posix.basename(file), optional);
      const moved = service && posix.join(posix.dirname(file), service);
      if (!moved || (await work.repo.exists(moved))) continue;
      await work.repo.write(moved, await work.repo.readBytes(file));
      await work.repo.remove(file);
    }
  }
}
