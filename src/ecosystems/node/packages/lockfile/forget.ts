import { recordOf, type Tree } from '../settings/formats.ts';

/**
 * An npm or Yarn lockfile without these packages, which the manager then resolves afresh while the rest stay. Yarn 1
 * and npm 6 have no command that updates one package at any depth and nothing else.
 */
export function forgetting(file: string, lock: string, names: readonly string[]): string {
  if (names.length === 0) return lock;
  if (file === 'yarn.lock') {
    const isNamed = (block: string): boolean => names.some((name) => block.replace(/^"/, '').startsWith(`${name}@`));
    return lock
      .split(/(?<=\n)(?=\S)/)
      .filter((block) => !isNamed(block))
      .join('');
  }
  const root = recordOf(JSON.parse(lock.replace(/^\uFEFF/, '')));
  const nested = (entry: Tree): Tree => {
    const kept = Object.entries(recordOf(entry.dependencies)).filter(([name]) => !names.includes(name));
    const dependencies = Object.fromEntries(kept.map(([name, child]) => [name, nested(recordOf(child))]));
    return entry.dependencies ? { ...entry, dependencies } : entry;
  };
  const packages = Object.entries(recordOf(root.packages)).filter(
    ([path]) => !names.some((name) => `${path}/`.includes(`node_modules/${name}/`)),
  );
  return JSON.stringify({ ...nested(root), ...(root.packages ? { packages: Object.fromEntries(packages) } : {}) });
}
