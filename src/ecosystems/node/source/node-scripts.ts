import { isManifest, pathsNamedIn } from './entry-points.ts';
import { OwnModules, type Reader } from './own-modules.ts';

export const NODE_SHEBANG = /^#!.*\bnode(js)?\b/;

export function hasNoExtension(path: string): boolean {
  return /(^|\/)[^./]+$/.test(path);
}

/** The files that are JavaScript although they have no extension: a shebang or a manifest says so. */
export async function nodeScriptsIn(repo: Reader): Promise<Set<string>> {
  const modules = new OwnModules(repo);
  const bare = repo.files.filter((file) => hasNoExtension(file) && !/(^|\/)node_modules\//.test(file));
  const named: string[] = [];
  for (const manifest of bare.length > 0 ? repo.files.filter(isManifest) : []) {
    const paths = pathsNamedIn(await modules.text(manifest), ['bin', 'main']);
    named.push(...paths.flatMap((path) => modules.resolve(manifest, path)));
  }
  const scripts = new Set<string>();
  for (const file of bare) {
    const head = new TextDecoder().decode((await repo.readBytes(file)).subarray(0, 200));
    if (head.startsWith('#!') ? NODE_SHEBANG.test(head) : named.includes(file)) scripts.add(file);
  }
  return scripts;
}
