import type { Dependency, Updates, Version } from '../../updates.ts';
import type { Archive, Catalogue } from '../download/catalogue.ts';
import { distributionsIn, modulesOf } from '../install/distributions.ts';
import type { Litter } from '../install/litter.ts';
import type { Manager } from '../managers/manager.ts';
import { type Project, readProject } from '../manifests/project.ts';
import type { Session } from '../session.ts';
import { admits } from '../syntax/range.ts';
import { compareVersions, isPrerelease, sameVersion } from '../syntax/version.ts';
import { declared } from './declared.ts';
import { move } from './move.ts';

interface Means {
  session: Session;
  manager: Manager;
  catalogue: Catalogue;
  litter: Litter;
  /** For each run of a test gate, the installed files that it imported. */
  imports: readonly (ReadonlySet<string> | undefined)[];
  /** As it was when the part was opened, which is enough to know its indexes. */
  opened: Project;
}

export function updatesOf({ session, manager, catalogue, litter, imports, opened }: Means): Updates {
  const { checkout, dir, python, sitePackages } = session;
  const newer = async ({ name, version }: Dependency): Promise<Version[]> => {
    // One process answers for all, as a scan soon asks for the others too.
    catalogue.prefetch(opened, [
      name,
      ...opened.entries.flatMap((entry) =>
        entry.role === 'direct' && !entry.url && opened.selected.has(entry.bundle) ? [entry.name] : [],
      ),
    ]);
    return releasesAfter(await catalogue.archives(opened, name), version, python.version);
  };
  return {
    admits,
    newer,
    async manifests() {
      const { members, files } = await readProject(checkout, dir);
      return [...members.flatMap(({ manifests }) => manifests), ...files.keys()];
    },
    declared: async () => declared(session, await readProject(checkout, dir)),
    async move(moves, purpose) {
      const result = await litter.during(() => move(session, manager, moves, purpose), { restore: false });
      if (purpose === 'commit') await litter.sweep();
      return result;
    },
    async loaded() {
      if (imports.length === 0 || imports.includes(undefined)) return undefined;
      const names = new Set<string>();
      for (const distribution of await distributionsIn(sitePackages)) {
        const modules = await modulesOf(sitePackages, distribution);
        if (modules.some((file) => imports.some((files) => files?.has(file)))) names.add(distribution.name);
      }
      return names;
    },
    changelogs: ({ name }, version) => catalogue.changelogs(opened, name, version),
  };
}

/** Those that this interpreter could install. */
function releasesAfter(archives: readonly Archive[], current: string, python: string): Version[] {
  return archives
    .filter((archive) => archive.fits && !archive.yanked && admits(archive.python, python))
    .map(({ version }) => version)
    .filter((version) => compareVersions(version, current) > 0)
    .sort(compareVersions)
    .filter((version, index, sorted) => !sameVersion(version, sorted[index - 1] ?? ''))
    .map((version) => ({ version, prerelease: isPrerelease(version) }));
}
