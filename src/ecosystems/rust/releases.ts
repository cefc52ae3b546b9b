import { copyFile, mkdir, readdir, readFile, realpath, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import semver from 'semver';
import { stringify } from 'smol-toml';
import { z } from 'zod';
import { DroverError } from '../../model/errors.ts';
import { memoise } from '../../workspace/toolchains/memoise.ts';
import { changelogsIn } from '../common/changelogs.ts';
import type { PackageFile } from '../dependencies.ts';
import { withPrivateFolder } from '../private-folder.ts';
import type { Dependency, Updates, Version } from '../updates.ts';
import { whyFixed } from './declared.ts';
import { cratesIn, metadataCommand } from './metadata.ts';
import { exactly, isCrateName, isVersion } from './requirement.ts';
import type { Session } from './session.ts';

const release = z.object({ vers: z.string(), yanked: z.boolean().nullish() });
/** Cargo fetches a crate's entry to learn that it has no such version. */
const NO_VERSION = '=0.0.0-none';

interface Entries {
  entries: Map<string, string>;
  output: string;
}

const failure = (name: string, output: string): DroverError =>
  new DroverError(
    'registry-failed',
    `Cargo could not get ${name}. ${output.trim().slice(-1000)}`,
    'Check its settings and your tokens.',
  );

export function releasesOf(session: Session): Pick<Updates, 'newer' | 'changelogs'> {
  const together = memoise<Entries>();
  const registryOf = async (name: string): Promise<string | undefined> => {
    if (!isCrateName(name)) throw failure(JSON.stringify(name), 'That is no name of a crate.');
    return (await session.workspace()).declarations.find((one) => one.name === name)?.registry;
  };
  return {
    async newer({ name, version }: Dependency): Promise<Version[]> {
      const registry = await registryOf(name);
      const all = await together(registry ?? '', async () => {
        const workspace = await session.workspace();
        const movable = workspace.declarations.filter((one) => !whyFixed(workspace, session.settings, one));
        return fetchEntries(
          session,
          movable.filter((one) => one.registry === registry).map((one) => one.name),
          registry,
        );
      });
      const { entries, output } = all.entries.has(name) ? all : await fetchEntries(session, [name], registry);
      const entry = entries.get(name);
      if (entry === undefined) throw failure(name, output);
      return isVersion(version) ? versionsIn(entry).filter((next) => semver.gt(next.version, version)) : [];
    },
    async changelogs({ name }: Dependency, version: string): Promise<PackageFile[]> {
      const wanted = { version: exactly(version), registry: await registryOf(name), 'default-features': false };
      const result = await withProbe(session, { [name]: wanted }, (probe) =>
        session.download(metadataCommand(session), { probe }),
      );
      if (result.exitCode !== 0) throw failure(`${name} ${version}`, result.refused ?? result.output);
      const crate = cratesIn(result.stdout).find((one) => one.name === name && one.version === version);
      return crate?.manifest_path.startsWith(`${session.home}/`) ? changelogsIn(dirname(crate.manifest_path)) : [];
    },
  };
}

/** An entry in Cargo's cache of an index is a header, then each version and its JSON, with a zero byte after each. */
function versionsIn(entry: string): Version[] {
  const releases = entry
    .split('\0')
    .flatMap((field) => (field.startsWith('{') ? [release.parse(JSON.parse(field))] : []));
  return releases
    .flatMap(({ vers, yanked }) => (!yanked && isVersion(vers) ? vers : []))
    .sort(semver.compare)
    .map((version) => ({ version, prerelease: semver.prerelease(version) !== null }));
}

/** In an empty home, so that whatever is there afterwards is fresh, and from this registry. */
function fetchEntries(session: Session, names: readonly string[], registry: string | undefined): Promise<Entries> {
  const dependencies = Object.fromEntries(names.map((name) => [name, { version: NO_VERSION, registry }]));
  return withProbe(session, dependencies, async (probe) => {
    const home = join(probe, 'home');
    await mkdir(home);
    await copyFile(join(session.home, 'config.toml'), join(home, 'config.toml'));
    const { output, refused } = await session.download(['generate-lockfile'], { probe, home });
    const entries = new Map<string, string>();
    for (const index of await readdir(join(home, 'registry/index')).catch(() => [])) {
      for (const name of names) {
        const folder =
          name.length < 3
            ? `${name.length}`
            : name.length === 3
              ? `3/${name[0]}`
              : `${name.slice(0, 2)}/${name.slice(2, 4)}`;
        const file = join(home, 'registry/index', index, '.cache', `${folder}/${name}`.toLowerCase());
        const entry = await readFile(file, 'utf8').catch(() => '');
        if (entry.includes('\0{')) entries.set(name, entry);
      }
    }
    return { entries, output: refused ?? output };
  });
}

function withProbe<T>({ cacheDir }: Session, dependencies: object, work: (probe: string) => Promise<T>): Promise<T> {
  return withPrivateFolder(cacheDir, async (folder) => {
    const manifest = { package: { name: 'drover-probe', version: '0.0.0', edition: '2021' }, lib: { path: 'lib.rs' } };
    await writeFile(join(folder, 'Cargo.toml'), stringify({ ...manifest, workspace: {}, dependencies }));
    await writeFile(join(folder, 'lib.rs'), '');
    return work(await realpath(folder));
  });
}
