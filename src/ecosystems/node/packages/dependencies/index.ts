import { join } from 'node:path';
import type { Dependencies } from '../../../dependencies.ts';
import { refreshLockfile } from '../lockfile/refresh.ts';
import type { Session } from '../session.ts';
import { editManifests, manifestsOf } from './change.ts';
import { installedTree } from './installed-tree.ts';
import { publishedSources, releasesOf } from './registry.ts';
import { sourcesIn } from './sources.ts';

/** `current` reads the manifests again, as a rule may have edited them. */
export function dependenciesFor({ choice, tools, site }: Session, current: () => Promise<Session>): Dependencies {
  return {
    manager: { name: choice.name, version: tools.manager.version },
    lockfile: choice.lockfile,
    manifests: async () => manifestsOf(await current()),
    installed: async () => installedTree((await current()).project),
    releases: async (name) => releasesOf(await current(), name),
    async *sources(release) {
      const [dir] = 'dirs' in release ? release.dirs : [];
      yield* dir ? sourcesIn(join(site.dir, dir)) : await publishedSources(await current(), release);
    },
    async change(changes) {
      for (const change of changes) await editManifests(await current(), change);
      const named = (how: string): string[] => changes.flatMap((change) => (change.how === how ? change.name : []));
      return refreshLockfile(await current(), { updated: named('update'), overridden: named('override') });
    },
  };
}

export function noDependencies(version: string): Dependencies {
  return {
    manager: { name: 'npm', version },
    lockfile: undefined,
    manifests: async () => [],
    installed: async () => [],
    releases: async () => [],
    async *sources() {},
    async change(changes) {
      if (changes.length > 0) throw new Error('The repository has no package.json.');
      return [];
    },
  };
}
