import { join } from 'node:path';
import type { Driver, DriverContext } from './driver.ts';

export function npm({ project, version }: DriverContext): Driver {
  const modern = Number.parseInt(version, 10) >= 7;
  return {
    lockfile: 'package-lock.json',
    shellEnv: modern ? {} : { npm_config_unsafe_perm: 'true' },
    needsProjectCode: false,
    fetch({ goal, before, format, revalidate, runsCode, cache, home, scriptShell }) {
      const args = [
        goal === 'frozen' ? 'ci' : 'install',
        revalidate ? '--prefer-online' : '--prefer-offline',
        // Up to version 10, npm runs the `prepare` script of a linked package even with scripts off.
        ...[`--ignore-scripts=${!runsCode}`, `--script-shell=${scriptShell}`],
        ...['--no-audit', '--no-fund', '--package-lock=true', '--loglevel=error'],
        `--cache=${cache}`,
        modern ? `--logs-dir=${join(home, 'logs')}` : '--unsafe-perm',
      ];
      if (before) args.push(`--before=${before.toISOString()}`);
      if (format && modern) args.push(`--lockfile-version=${format}`);
      if (goal === 'lockfile') args.push('--package-lock-only', '--engine-strict=false');
      // The manifest already names the new Node, and only this gets npm past `devEngines` on the old one.
      if (goal === 'lockfile' && project.root.devEngines) args.push('--force');
      return { args };
    },
    rebuild: (packages) => ['npm', 'rebuild', '--', ...packages],
    rebuildCovers: 'workspaces',
    runsHooks: true,
    needsLockToRun: false,
    finalEvents: ['prepublish', 'prepare'],
  };
}
