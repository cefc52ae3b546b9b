import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import { finishedEntry } from './cache-entry.ts';
import type { Environment, NodeToolchain } from './toolchain.ts';

interface Shelf {
  source: string;
  /** Holds one folder for each version. */
  folder: string;
  inside?: string;
}

/** Newest first. `downloads` is Drover's own folder of toolchains. */
export async function findInstalled(env: Environment, downloads: string): Promise<NodeToolchain[]> {
  const found = await Promise.all([...shelves(env).map(onShelf), onPath(env), downloaded(downloads)]);
  const all = found.flat();
  return all
    .filter((node, index) => all.findIndex((other) => other.home === node.home) === index)
    .sort((a, b) => semver.rcompare(a.version, b.version));
}

/** What the binary itself says, or nothing when it does not run on this machine. */
export async function versionAt(home: string): Promise<string | undefined> {
  const { stdout, failed } = await execa(join(home, 'bin/node'), ['--version'], {
    extendEnv: false,
    env: {},
    stdin: 'ignore',
    timeout: 30_000,
    reject: false,
  });
  return failed ? undefined : (semver.valid(stdout) ?? undefined);
}

export function programsOnPath(name: string, env: Environment): string[] {
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name)).filter((file) => existsSync(file));
}

function shelves(env: Environment): Shelf[] {
  const home = env.HOME ?? homedir();
  const data = env.XDG_DATA_HOME ?? join(home, '.local/share');
  const at = (source: string, roots: (string | undefined)[], path: string, inside?: string): Shelf[] =>
    roots.flatMap((root) => (root ? [{ source, folder: join(root, path), inside }] : []));
  const fnm = [env.FNM_DIR, join(data, 'fnm'), join(home, '.fnm'), join(home, 'Library/Application Support/fnm')];
  const nvm = [env.NVM_DIR, join(home, '.nvm'), join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'nvm')];
  return [
    ...at('nvm', nvm, 'versions/node'),
    ...at('fnm', fnm, 'node-versions', 'installation'),
    ...at('Volta', [env.VOLTA_HOME ?? join(home, '.volta')], 'tools/image/node'),
    ...at('mise', [env.MISE_DATA_DIR ?? join(data, 'mise')], 'installs/node'),
    ...at('asdf', [env.ASDF_DATA_DIR ?? join(home, '.asdf')], 'installs/nodejs'),
    ...at('n', [env.N_PREFIX ?? '/usr/local'], 'n/versions/node'),
  ];
}

async function onShelf({ source, folder, inside = '' }: Shelf): Promise<NodeToolchain[]> {
  const found: NodeToolchain[] = [];
  for (const name of await readdir(folder).catch(() => [])) {
    const version = semver.valid(name);
    const home = join(folder, name, inside);
    if (version && existsSync(join(home, 'bin/node'))) found.push({ version, home: await realpath(home), source });
  }
  return found;
}

async function onPath(env: Environment): Promise<NodeToolchain[]> {
  const binaries = new Set(await Promise.all(programsOnPath('node', env).map((file) => realpath(file))));
  // A version manager's shim picks its Node by the working directory, so it is no toolchain.
  const homes = [...binaries]
    .filter((file) => basename(file) === 'node' && basename(dirname(file)) === 'bin')
    .map((file) => dirname(dirname(file)));
  const versions = await Promise.all(homes.map(versionAt));
  return homes.flatMap((home, index) => {
    const version = versions[index];
    return version ? [{ version, home, source: 'PATH' }] : [];
  });
}

async function downloaded(downloads: string): Promise<NodeToolchain[]> {
  const found: NodeToolchain[] = [];
  for (const source of await readdir(downloads).catch(() => [])) {
    for (const version of await readdir(join(downloads, source)).catch(() => [])) {
      const home = await finishedEntry(join(downloads, source, version), 'bin/node');
      if (home && semver.valid(version)) found.push({ version, home: await realpath(home), source });
    }
  }
  return found;
}
