import { join } from 'node:path';
import { stringify } from 'yaml';
import { pick } from '../settings/formats.ts';
import { treeShapingPart } from '../settings/project.ts';
import type { Driver, DriverContext } from './driver.ts';

const HOOK_SETTINGS = /^(pnpmfile|configDependencies)$/;

export function pnpm({ site, project, rc, version }: DriverContext): Driver {
  const major = Number.parseInt(version, 10);
  // From version 11, pnpm reads only variables with its own prefix.
  const variables = (settings: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(settings).map(([key, value]) => [`${major >= 11 ? 'pnpm' : 'npm'}_config_${key}`, value]),
    );
  const everywhere = {
    manage_package_manager_versions: 'false',
    package_manager_strict: 'false',
    update_notifier: 'false',
    side_effects_cache: 'false',
    verify_deps_before_run: 'false',
  };
  const hooks = pick({ ...rc.npmrc, ...project.pnpmWorkspace }, (key) => HOOK_SETTINGS.test(key));
  const hasHookFile = ['.pnpmfile.cjs', '.pnpmfile.mjs', 'pnpmfile.js'].some((file) => project.tracked.has(file));
  return {
    lockfile: 'pnpm-lock.yaml',
    shellEnv: variables({ ...everywhere, offline: 'true', store_dir: join(site.scratch, 'pnpm-store') }),
    needsProjectCode: hasHookFile || Object.keys(hooks).length > 0 || 'configDependencies' in project.root.pnpm,
    fetch({ goal, revalidate, runsCode, cache }) {
      const args = [
        ...['install', '--ignore-scripts', '--reporter=append-only'],
        goal === 'frozen' ? '--frozen-lockfile' : '--no-frozen-lockfile',
        `--store-dir=${join(cache, 'store')}`,
        // A hard link would let a script write into the store.
        '--package-import-method=clone-or-copy',
      ];
      if (!revalidate) args.push('--prefer-offline');
      if (!runsCode) args.push('--ignore-pnpmfile');
      if (runsCode && rc.npmrc.pnpmfile) args.push(`--pnpmfile=${rc.npmrc.pnpmfile}`);
      if (goal === 'lockfile') args.push('--lockfile-only');
      const workspace = { ...treeShapingPart(project.pnpmWorkspace), ...(runsCode && hooks) };
      return {
        args,
        env: variables({
          ...everywhere,
          cache_dir: join(cache, 'metadata'),
          confirm_modules_purge: 'false',
          ...(goal === 'lockfile' && { engine_strict: 'false' }),
        }),
        standIns: project.tracked.has('pnpm-workspace.yaml')
          ? { 'pnpm-workspace.yaml': stringify(workspace) }
          : undefined,
      };
    },
    rebuild: (packages) => ['pnpm', 'rebuild', ...(project.workspaces.length > 0 ? ['--recursive'] : []), ...packages],
    rebuildCovers: 'dependencies',
    runsHooks: String(rc.npmrc['enable-pre-post-scripts'] ?? major >= 9) === 'true',
    needsLockToRun: false,
    finalEvents: ['prepare'],
  };
}
