import { randomBytes } from 'node:crypto';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { recordOf, type Tree } from '../settings/formats.ts';
import { treeShapingPart } from '../settings/project.ts';
import { addressOf, base64, registriesIn } from '../settings/registries.ts';
import type { Driver, DriverContext, Job } from './driver.ts';

/** The makers' plugins that only add commands, so an install is the same without them. */
const COMMAND_PLUGINS = /@yarnpkg\/plugin-(interactive-tools|workspace-tools|version|typescript|constraints|stage)\b/;

/** The folder of package archives that a project checks in, if it does. */
export function checkedInCache({ project, rc }: Pick<DriverContext, 'project' | 'rc'>): string | undefined {
  const folder = String(rc.yarnYaml.cacheFolder ?? '.yarn/cache').replace(/^\.\/|\/$/g, '');
  return [...project.tracked].some((file) => file.startsWith(`${folder}/`) && file.endsWith('.zip'))
    ? folder
    : undefined;
}

export function yarnModern(context: DriverContext): Driver {
  const { site, project, rc, version } = context;
  const major = Number.parseInt(version, 10);
  const plugins = (Array.isArray(rc.yarnYaml.plugins) ? rc.yarnYaml.plugins : [])
    .map((plugin: unknown) => String(recordOf(plugin).path ?? plugin))
    .filter((path) => !COMMAND_PLUGINS.test(path));
  const checkedIn = checkedInCache(context);
  // Plug'n'Play runs packages straight from their archives, so each checkout gets its own copies.
  const everywhere = {
    YARN_ENABLE_GLOBAL_CACHE: 'false',
    YARN_CACHE_FOLDER: checkedIn ? join(project.dir, checkedIn) : join(site.scratch, 'yarn-cache'),
    YARN_ENABLE_TELEMETRY: 'false',
    YARN_ENABLE_COLORS: 'false',
    ...(major >= 3 && { YARN_NM_MODE: 'classic' }),
    // It would check the lockfile against the registry, which is out of reach when scripts run.
    ...(major >= 4 && { YARN_ENABLE_HARDENED_MODE: 'false' }),
  };
  return {
    lockfile: 'yarn.lock',
    shellEnv: { ...everywhere, YARN_ENABLE_NETWORK: 'false' },
    needsProjectCode: plugins.length > 0 || checkedIn !== undefined,
    fetch(job) {
      const { goal, runsCode, cache, home } = job;
      const skipBuilds = major >= 3 ? '--mode=skip-build' : '--skip-builds';
      const mode = goal === 'lockfile' && major >= 3 ? '--mode=update-lockfile' : skipBuilds;
      // Yarn reads rc files of this name only, and so none of the project's.
      const rcFile = `.${randomBytes(8).toString('hex')}.yml`;
      const yaml = {
        ...treeShapingPart(rc.yarnYaml),
        ...networkSettings(job, major),
        ...(runsCode && { plugins: plugins.map((path) => resolve(project.dir, path)) }),
      };
      return {
        args: ['install', mode],
        env: {
          ...everywhere,
          YARN_RC_FILENAME: rcFile,
          YARN_IGNORE_PATH: '1',
          YARN_GLOBAL_FOLDER: cache,
          YARN_ENABLE_IMMUTABLE_INSTALLS: String(goal === 'frozen'),
          ...(goal === 'lockfile' && {
            YARN_CACHE_FOLDER: join(home, 'cache'),
            YARN_INSTALL_STATE_PATH: join(home, 'install-state.gz'),
          }),
        },
        // In the home folder, Yarn 4 looks for the usual name all the same.
        homeFiles: { [rcFile]: stringify(yaml), '.yarnrc.yml': stringify(yaml) },
      };
    },
    rebuild: () => ['yarn', 'install', '--inline-builds'],
    rebuildCovers: 'everything',
    runsHooks: false,
    needsLockToRun: true,
    finalEvents: [],
  };
}

function networkSettings({ settings, secrets }: Job, major: number): Tree {
  const hide = (value: unknown): string | undefined => (value ? secrets.placeholderFor(String(value)) : undefined);
  const loginFor = (registry: string): Tree => {
    // As in npm, the login with the longest matching address applies.
    const [address] = Object.keys(settings)
      .filter((key) => /:_(authToken|auth|password)$/.test(key))
      .map((key) => key.replace(/\/?:\w+$/, '/'))
      .filter((candidate) => addressOf(registry).startsWith(candidate))
      .sort((a, b) => b.length - a.length);
    if (!address) return {};
    const field = (name: string): unknown =>
      settings[`${address}:${name}`] ?? settings[`${address.slice(0, -1)}:${name}`];
    const password = field('_password') && Buffer.from(String(field('_password')), 'base64').toString();
    const ident = field('_auth') ?? (password && base64(`${field('username')}:${password}`));
    return { npmAlwaysAuth: true, npmAuthToken: hide(field('_authToken')), npmAuthIdent: hide(ident) };
  };
  const registries = Object.entries(registriesIn(settings)).map(([key, url]) => ({
    scope: /^@(.+):/.exec(key)?.[1],
    url: url.replace(/\/$/, ''),
  }));
  return {
    npmRegistryServer: registries.find(({ scope }) => !scope)?.url,
    npmScopes: Object.fromEntries(
      registries.flatMap(({ scope, url }) => (scope ? [[scope, { npmRegistryServer: url }]] : [])),
    ),
    npmRegistries: Object.fromEntries(registries.map(({ url }) => [url, loginFor(url)])),
    unsafeHttpWhitelist: registries
      .filter(({ url }) => url.startsWith('http:'))
      .map(({ url }) => new URL(url).hostname),
    httpProxy: hide(settings.proxy),
    httpsProxy: hide(settings['https-proxy'] ?? settings.proxy),
    enableStrictSsl: settings['strict-ssl'] !== 'false',
    [major >= 4 ? 'httpsCaFilePath' : 'caFilePath']: settings.cafile,
  };
}
