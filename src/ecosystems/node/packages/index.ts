import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { CommandResult } from '../../../model/command.ts';
import { DroverError } from '../../../model/errors.ts';
import type { Site } from '../../../workspace/site.ts';
import type { Environment, NodeToolchain } from '../../../workspace/toolchains/toolchain.ts';
import { readTextInside, writeInside } from '../../checkout-files.ts';
import type { Shell } from '../../part.ts';
import { type Choice, chooseManager } from './choose-manager.ts';
import { dependenciesFor, noDependencies } from './dependencies/index.ts';
import { fetchPackages, type Request } from './fetch-packages.ts';
import { modernizeNodeGyp, nativeAddons, runInstallScripts } from './install-scripts.ts';
import { lacksBinary, type NotablePackage, notablePackages } from './installed-packages.ts';
import { refreshLockfile } from './lockfile/refresh.ts';
import type { DownloadOptions, Packages } from './packages.ts';
import { programs as sharedPrograms } from './programs.ts';
import { hasNothingToInstall, moduleFolders, type Project, readProject } from './project.ts';
import { driverFor, type Session } from './session.ts';
import { readProjectSettings } from './settings/project.ts';
import { buildShell } from './shell.ts';
import { obtainTools } from './tools.ts';
import { updatesFor } from './updates/index.ts';

export type { Packages } from './packages.ts';

export interface PackageManagers {
  /** `top` is the checkout's root, where the project lies below it. */
  open(site: Site, node: NodeToolchain, options: { trackedFiles: readonly string[]; top?: string }): Promise<Packages>;
}

/** One for each run: it remembers the user's settings and the managers that it has installed. */
export function packageManagers(options: { cacheDir: string; env: Environment; fenced?: boolean }): PackageManagers {
  const { fenced = false } = options;
  const cacheDir = resolve(options.cacheDir);
  const programs = sharedPrograms(cacheDir, options.env);
  return {
    async open(site, node, { trackedFiles, top = site.dir }) {
      const project = await readProject(site.dir, new Set(trackedFiles));
      const rc = await readProjectSettings(site.dir);
      const choice: Choice = project ? await chooseManager(project, rc) : { name: 'npm' };
      const tools = await obtainTools(programs, node, project, choice, site.signal);
      const { version } = tools.manager;
      const shell = await buildShell({
        cacheDir,
        scratch: site.scratch,
        node,
        tools,
        name: choice.name,
        requiredVariables: rc.requiredVariables,
      });
      if (!project) return withoutProject(version, shell);

      const driver = driverFor(choice.name, { site, project, rc, version });
      Object.assign(shell.env, driver.shellEnv);
      const session = { cacheDir, fenced, programs, site, top, node, project, rc, choice, tools, driver, shell };
      if (nativeAddons(project, []).length > 0) await modernizeNodeGyp(session);
      return packagesOf(session);
    },
  };
}

const nothingRan = (): CommandResult => ({ exitCode: 0, output: '', durationMs: 0 });

function packagesOf(opened: Session): Packages {
  const { site, choice, tools, shell } = opened;
  let generated: string | undefined;
  let frozen = true;
  let installed: Promise<NotablePackage[]> | undefined;
  const notable = (): Promise<NotablePackage[]> => {
    installed ??= notablePackages(opened.project);
    return installed;
  };
  /** A step may have edited the manifests since they were read. */
  const current = async (): Promise<Session> => {
    const project = (await readProject(site.dir, opened.project.tracked)) ?? opened.project;
    const context = { ...opened, project, rc: await readProjectSettings(site.dir) };
    return { ...context, driver: driverFor(choice.name, { ...context, version: tools.manager.version }) };
  };

  return {
    name: choice.name,
    version: tools.manager.version,
    lockfile: choice.lockfile,
    shell,
    async download(options = {}) {
      const session = await current();
      const { project, driver } = session;
      // Modern Yarn runs no script until it has installed, even when there is nothing to install.
      if (hasNothingToInstall(project) && !driver.needsLockToRun) return nothingRan();
      installed = undefined;
      generated = undefined;
      const { result, lock } = await fetchPackages(session, await requestFor(session, options, frozen));
      if (result.exitCode !== 0) return result;
      refuseBundledNode(project);
      if (!frozen && choice.lockfile && lock !== undefined) await writeInside(site.dir, choice.lockfile, lock);
      generated = choice.lockfile ? undefined : lock;
      if (generated !== undefined && driver.needsLockToRun) await writeInside(site.dir, driver.lockfile, generated);
      return result;
    },
    runInstallScripts: async (options = {}) => runInstallScripts(await current(), await notable(), generated, options),
    generatedLock: async () => (generated === undefined ? undefined : Buffer.from(generated)),
    async nativeAddons({ built = false } = {}) {
      const addons = (await notable()).filter(({ native }) => native);
      const unbuilt = built ? await Promise.all(addons.map(lacksBinary)) : [];
      return nativeAddons(
        opened.project,
        addons.filter((_, index) => !unbuilt[index]),
      );
    },
    workspaces: async () => opened.project.workspaces.map(({ dir }) => dir).sort(),
    refreshLockfile: async () => refreshLockfile(await current()),
    dependencies: dependenciesFor(opened, current),
    updates: (use) =>
      updatesFor(current, use, () => {
        frozen = false;
      }),
  };
}

async function requestFor(
  { site, choice }: Session,
  { before, carriedLock, grant }: DownloadOptions,
  frozen: boolean,
): Promise<Request> {
  if (choice.lockfile)
    return { goal: frozen ? 'frozen' : 'resolve', lock: await readTextInside(site.dir, choice.lockfile), grant };
  // A carried lock already embodies the date, and a range that has moved since may have no version that old.
  if (carriedLock) return { goal: 'resolve', lock: Buffer.from(carriedLock).toString('utf8'), grant };
  return { goal: 'resolve', lock: undefined, before, grant };
}

/** Scripts would find that Node first, and their results would be credited to the toolchain. */
function refuseBundledNode(project: Project): void {
  const folder = moduleFolders(project).find((modules) => existsSync(join(project.dir, modules, '.bin/node')));
  if (!folder) return;
  throw new DroverError(
    'bundled-node',
    `The project installs a Node of its own (${folder}/.bin/node), so its scripts would not run on the one under test.`,
    'Remove that dependency, or migrate this repository by hand.',
  );
}

function withoutProject(version: string, shell: Shell): Packages {
  return {
    name: 'npm',
    version,
    lockfile: undefined,
    shell,
    download: async () => nothingRan(),
    runInstallScripts: async () => nothingRan(),
    generatedLock: async () => undefined,
    nativeAddons: async () => [],
    workspaces: async () => [],
    refreshLockfile: async () => [],
    dependencies: noDependencies(version),
    updates: () => undefined,
  };
}
