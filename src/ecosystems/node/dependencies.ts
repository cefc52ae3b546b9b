import type { Dependencies } from '../dependencies.ts';
import type { Packages } from './packages/index.ts';

export function nodeDependencies({ name, version, lockfile }: Packages): Dependencies {
  return { manager: { name, version }, lockfile };
}
