import { readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { programsOnPath } from '../../../workspace/toolchains/installed.ts';
import type { Environment } from '../../../workspace/toolchains/toolchain.ts';

type Product = 'java' | 'maven' | 'gradle';

const PROGRAMS: Record<Product, string> = { java: 'javac', maven: 'mvn', gradle: 'gradle' };

/** Folders that may be an installation, the user's default first. A shim leads to none, but its manager's shelf does. */
export async function candidateHomes(product: Product, env: Environment): Promise<string[]> {
  const home = env.HOME ?? homedir();
  const gradleHome = env.GRADLE_USER_HOME ?? join(home, '.gradle');
  const mise = env.MISE_DATA_DIR ?? join(env.XDG_DATA_HOME ?? join(home, '.local/share'), 'mise');
  const own: Record<Product, string[]> = {
    java: ['/usr/lib/jvm', '/opt/java', join(home, '.jdks'), join(home, '.jenv/versions'), join(gradleHome, 'jdks')],
    maven: [join(home, '.m2/wrapper/dists')],
    gradle: [join(gradleHome, 'wrapper/dists')],
  };
  const shelves = [
    join(env.SDKMAN_DIR ?? join(home, '.sdkman'), 'candidates', product),
    join(env.ASDF_DATA_DIR ?? join(home, '.asdf'), 'installs', product),
    join(mise, 'installs', product),
    ...own[product],
  ];
  const onPath = await real(programsOnPath(PROGRAMS[product], env));
  const shelved = await Promise.all(shelves.map((shelf) => homesBelow(shelf, 3)));
  const named = env[`${product.toUpperCase()}_HOME`];
  const prefixes = onPath.map((program) => dirname(dirname(program)));
  // Homebrew puts a script on PATH, and the installation beside it.
  const homes = [...(named ? [named] : []), ...prefixes.flatMap((prefix) => [prefix, join(prefix, 'libexec')])];
  return [...new Set(await real([...homes, ...shelved.flat()]))];
}

async function homesBelow(folder: string, depth: number): Promise<string[]> {
  const names = await readdir(folder).catch((): string[] => []);
  if (names.includes('bin')) return [folder];
  if (depth === 0) return [];
  return (await Promise.all(names.map((name) => homesBelow(join(folder, name), depth - 1)))).flat();
}

const real = async (paths: readonly string[]): Promise<string[]> =>
  (await Promise.all(paths.map((path) => realpath(path).catch(() => [])))).flat();
