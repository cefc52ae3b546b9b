import { posix } from 'node:path';
import { isManifest, pathsNamedIn } from './entry-points.ts';
import { roleOf } from './file-role.ts';
import { nodeScriptsIn } from './node-scripts.ts';
import type { OwnModules, Reader } from './own-modules.ts';
import { CODE_FILE } from './script-of.ts';

/** These import tests and examples in order to run them. */
const RUNNER_SETTINGS = /(^|\/)((karma|jest|vitest|playwright|cypress|wdio|ava)[.\w-]*\.conf(ig)?|\.mocharc)\.\w+$/;

/** What is shipped by its name or by a manifest, and all that it imports, whatever that is called. */
export async function shippedFiles(repo: Reader, modules: OwnModules): Promise<Set<string>> {
  const isShipped = (file: string): boolean => roleOf(file, repo.files) === 'shipped';
  const code = repo.files.filter((file) => CODE_FILE.test(file) && !/(^|\/)node_modules\//.test(file));
  const roots = [...code, ...(await nodeScriptsIn(repo))].filter(
    (file) => !RUNNER_SETTINGS.test(file) && isShipped(file),
  );
  for (const manifest of repo.files.filter((file) => isManifest(file) && isShipped(file))) {
    for (const path of pathsNamedIn(await modules.text(manifest), ['main', 'bin', 'exports'])) {
      const [folder = '', rest] = posix.join(posix.dirname(manifest), path).split('*');
      if (rest === undefined) roots.push(...modules.resolve(manifest, path));
      // A pattern counts only for a folder that is itself named like an example, or `./*` would ship every test.
      else if (!isShipped(`${folder}index.js`)) roots.push(...code.filter((file) => file.startsWith(folder)));
    }
  }
  return modules.reachedFrom(roots);
}
