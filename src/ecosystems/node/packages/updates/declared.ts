import { posix } from 'node:path';
import semver from 'semver';
import { readTextInside } from '../../../checkout-files.ts';
import type { Dependency } from '../../../updates.ts';
import { copiesIn } from '../dependencies/installed-tree.ts';
import { isPackageName } from '../dependencies/registry.ts';
import { type LockGraph, readLockGraph } from '../lockfile/graph.ts';
import { dependenciesOf } from '../manifest.ts';
import { membersOf } from '../project.ts';
import type { Session } from '../session.ts';
import { type Spot, spotOf } from './spots.ts';

/** What the gates have done so far. */
export interface Use {
  /** The folders of packages. */
  loaded: Set<string>;
  scripts: string[];
}

/** One manifest's need of a package. */
interface Declaration extends Dependency {
  spot: Spot;
  commands: string[];
  /** The folder of the copy that it gets. Plug'n'Play has none. */
  at?: string;
}

const LOCAL = /^(workspace|file|link|portal):|^[./~]+\//;

export async function declarationsOf({ project, choice }: Session): Promise<Declaration[]> {
  const { find, onDisk } = await copiesIn(project);
  const locked = await lockGraphOf(project.dir, choice.lockfile);
  const own = new Set(project.workspaces.map(({ manifest }) => manifest.name));
  const declarations: Declaration[] = [];
  for (const { dir, manifest } of membersOf(project).toReversed()) {
    for (const [name, written] of Object.entries(dependenciesOf(manifest))) {
      if (LOCAL.test(written)) continue;
      const spot = spotOf(project, posix.join(dir, 'package.json'), name, written);
      const range = spot.range === 'latest' ? '*' : semver.validRange(spot.range);
      const { at, manifest: installed } = (await find(dir, name, written)) ?? {};
      if (own.has(name) && !installed) continue;
      const inLock = semver.maxSatisfying([...(locked?.packages.get(name)?.versions ?? [])], range ?? '*');
      const typed = /^@types\/(.+)/.exec(name)?.[1]?.replace(/^(.+)__/, '@$1/');
      declarations.push({
        ...{ name, spot, at: onDisk ? at : undefined, manifest: spot.file, range: range ?? spot.range },
        version: installed?.version ?? inLock ?? semver.valid(spot.range) ?? '',
        ...(!installed && { absent: true }),
        fixed: range && isPackageName(name) ? undefined : 'It is not taken from the registry by its name and a range.',
        ...{ peers: installed?.peerDependencies, aliases: typed ? [typed] : [], frames: [`node_modules/${name}/`] },
        ...{ homepage: installed?.homepage, repository: installed?.repository && pageOf(installed.repository) },
        commands: Object.keys(installed?.bin ?? {}).map((command) => command || posix.basename(name)),
      });
    }
  }
  return declarations;
}

/** Tools that build or lint are not watched as they run, so a gate's script that names one counts as loading it. */
export function usedBy({ loaded, scripts }: Use, declarations: readonly Declaration[]): Set<string> {
  const words = new Set(scripts.flatMap((script) => script.split(/[^\w.-]+/)));
  const run = declarations.filter(({ commands }) => commands.some((command) => words.has(command)));
  const types = words.has('tsc') ? declarations.filter(({ name }) => name.startsWith('@types/')) : [];
  // A test runner may load a copy of its own, which says nothing of the project's.
  const isLoaded = ({ at, name }: Declaration): boolean =>
    at === undefined ? [...loaded].some((dir) => dir.endsWith(`node_modules/${name}`)) : loaded.has(at);
  return new Set([...declarations.filter(isLoaded), ...run, ...types].map(({ name }) => name));
}

async function lockGraphOf(dir: string, file: string | undefined): Promise<LockGraph | undefined> {
  const text = file && (await readTextInside(dir, file));
  try {
    return file && text ? readLockGraph(file, text) : undefined;
  } catch {
    return undefined; // The install says what is wrong with it.
  }
}

/** A manifest may name its repository as git does, or by one of npm's shorthands. */
function pageOf(repository: string): string {
  return repository
    .replace(/^(github:)?(?=[\w.-]+\/[\w.-]+$)/, 'https://github.com/')
    .replace(/^gitlab:/, 'https://gitlab.com/')
    .replace(/^(git\+)?(ssh:\/\/git@|git:\/\/|git@)([^/:]+)[/:]/, 'https://$3/')
    .replace(/^git\+|\.git(#.*)?$/g, '');
}
