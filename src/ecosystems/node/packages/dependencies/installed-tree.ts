import { realpath } from 'node:fs/promises';
import { posix, relative } from 'node:path';
import { readTextInside, resolveInside } from '../../../checkout-files.ts';
import type { Installed, Need } from '../../../dependencies.ts';
import { dependenciesOf, type Manifest, readManifest } from '../manifest.ts';
import { membersOf, type Project } from '../project.ts';
import { readYaml, recordOf } from '../settings/formats.ts';

/** A copy of a package. `at` is its folder, or its key in Yarn's lockfile. */
interface Copy {
  at: string;
  manifest: Pick<Manifest, 'version' | 'engines' | 'dependencies' | 'optionalDependencies' | 'peerDependencies'> &
    Partial<Manifest>;
}

type Find = (from: string, name: string, range: string) => Promise<Copy | undefined>;

/** Finds the installed copy that a folder, or under Plug'n'Play a range, gets. */
export async function copiesIn(project: Project): Promise<{ find: Find; onDisk: boolean }> {
  const plugAndPlay = (await resolveInside(project.dir, '.pnp.cjs')) ?? (await resolveInside(project.dir, '.pnp.js'));
  const lock = plugAndPlay && (await readTextInside(project.dir, 'yarn.lock'));
  return { find: lock ? inYarnLock(lock) : await inFolders(project.dir), onDisk: !lock };
}

/** Follows each dependency from the project's manifests, so a package that nothing needs is left out. */
export async function installedTree(project: Project): Promise<Installed[]> {
  const { find, onDisk } = await copiesIn(project);
  const packages = new Map<string, Installed>();
  const visited = new Set<string>();

  const queue = membersOf(project).flatMap(({ dir, manifest }) =>
    Object.entries(dependenciesOf(manifest)).map(([name, range]) => {
      const shipped = !manifest.private && (name in manifest.dependencies || name in manifest.optionalDependencies);
      const need: Need = { range, shipped };
      return { from: dir, name, need };
    }),
  );
  for (const { from, name, need } of queue) {
    const { at, manifest } = (await find(from, name, need.range)) ?? {};
    if (!at || !manifest?.version) continue;
    const { version, engines, peerDependencies } = manifest;
    const dependencies = { ...manifest.dependencies, ...manifest.optionalDependencies };
    const key = `${name}@${version}`;
    const found = packages.get(key) ?? { name, version, dependencies, engine: engines.node, dirs: [], neededBy: [] };
    packages.set(key, found);
    found.neededBy.push(need);
    if (visited.has(at)) continue;
    visited.add(at);
    if (onDisk) found.dirs.push(at);
    for (const [needed, range] of Object.entries({ ...peerDependencies, ...dependencies })) {
      queue.push({ from: at, name: needed, need: { range, by: found } });
    }
  }
  return [...packages.values()];
}

/** As Node looks for a package, which holds for flat trees and for those made of links alike. */
async function inFolders(checkout: string): Promise<Find> {
  const root = await realpath(checkout);
  const read = async (path: string): Promise<Copy | undefined> => {
    const real = await resolveInside(root, path);
    const at = real && relative(root, real);
    const manifest = at && (await readManifest(root, at).catch(() => undefined));
    return at && manifest ? { at, manifest } : undefined;
  };
  const known = new Map<string, Copy | undefined>();
  return async (from, name) => {
    for (let folder = from; ; folder = posix.dirname(folder)) {
      const path = posix.join(folder, 'node_modules', name);
      if (!known.has(path)) known.set(path, await read(path));
      const copy = known.get(path);
      // A link to one of the repository's own packages is no dependency.
      if (copy) return copy.at.includes('node_modules/') ? copy : undefined;
      if (folder === '.') return undefined;
    }
  };
}

function inYarnLock(lock: string): Find {
  const copies = new Map<string, Copy>();
  for (const [at, value] of Object.entries(readYaml(lock, 'yarn.lock'))) {
    const entry = recordOf(value);
    const needs = Object.entries(recordOf(entry.dependencies));
    const dependencies = Object.fromEntries(needs.map(([name, range]) => [name, bare(String(range))]));
    const none = { engines: {}, optionalDependencies: {}, peerDependencies: {} };
    const copy = { at, manifest: { ...none, version: String(entry.version), dependencies } };
    for (const descriptor of at.split(', ')) copies.set(descriptor, copy);
  }
  // A resolution replaces the range that the dependent asked for.
  const forced = (name: string): Copy | undefined => [...copies].find(([key]) => key.startsWith(`${name}@npm:`))?.[1];
  return async (_, name, range) => copies.get(`${name}@npm:${range}`) ?? forced(name);
}

const bare = (range: string): string => range.replace(/^npm:(?!.+@)/, '');
