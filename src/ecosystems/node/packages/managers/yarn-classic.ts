import { join } from 'node:path';
import type { Driver, DriverContext } from './driver.ts';

export function yarnClassic({ project, rc }: DriverContext): Driver {
  const mirror = String(rc.yarnrc['yarn-offline-mirror'] ?? '').replace(/^\.\/|\/$/g, '');
  const hasMirror = mirror !== '' && [...project.tracked].some((file) => file.startsWith(`${mirror}/`));
  return {
    lockfile: 'yarn.lock',
    shellEnv: { YARN_DISABLE_SELF_UPDATE_CHECK: 'true', SKIP_YARN_COREPACK_CHECK: '1' },
    // Tarballs from the repository must not enter the shared cache under the names of published ones.
    needsProjectCode: hasMirror,
    fetch({ goal, revalidate, cache, home, settings }) {
      const args = [
        ...['install', '--ignore-scripts', '--non-interactive', '--no-progress', '--production=false'],
        ...['--cache-folder', join(cache, 'packages')],
        // Two of Yarn 1 at once corrupt their cache.
        ...['--mutex', `file:${join(cache, 'mutex')}`],
        ...['ignore-engines', 'ignore-platform', 'ignore-optional'].flatMap((flag) =>
          settings[flag] === 'true' ? [`--${flag}`] : [],
        ),
      ];
      if (!revalidate) args.push('--prefer-offline');
      if (goal === 'frozen') args.push('--frozen-lockfile');
      // Yarn 1 cannot write a lockfile without installing, so it installs somewhere else.
      if (goal === 'lockfile')
        args.push('--ignore-engines', '--no-bin-links', '--modules-folder', join(home, 'modules'));
      const yarnrc = [
        `registry ${JSON.stringify(settings.registry)}`,
        `strict-ssl ${settings['strict-ssl'] !== 'false'}`,
        'disable-self-update-check true',
        'unsafe-disable-integrity-migration true',
        ...(hasMirror && goal !== 'lockfile'
          ? [`yarn-offline-mirror ${JSON.stringify(join(project.dir, mirror))}`]
          : []),
      ];
      return {
        args,
        // Yarn 1 otherwise logs in only for scoped packages.
        env: { YARN_IGNORE_PATH: '1', SKIP_YARN_COREPACK_CHECK: '1', npm_config_always_auth: 'true' },
        homeFiles: { '.yarnrc': `${yarnrc.join('\n')}\n` },
      };
    },
    // Yarn 1 has no such command, and its tree is npm's.
    rebuild: (packages) => ['npm', 'rebuild', '--', ...packages],
    rebuildCovers: 'dependencies',
    runsHooks: true,
    needsLockToRun: false,
    finalEvents: ['prepublish', 'prepare'],
  };
}
