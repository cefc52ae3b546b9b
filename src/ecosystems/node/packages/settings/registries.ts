import { pick, recordOf, type Settings, type Tree } from './formats.ts';

const LOGIN_FIELDS = ['_authToken', '_auth', 'username', '_password', 'certfile', 'keyfile'];

const isRegistryKey = (key: string): boolean => /^(@[\w.~-]+:)?registry$/.test(key);

export const isCredentialKey = (key: string): boolean =>
  /^\/\/[^\s=;#]+$/.test(key) && LOGIN_FIELDS.some((field) => key.endsWith(`:${field}`));

export const hostOf = (url: string): string => (URL.canParse(url) ? new URL(url).host : '');

/** How npm's settings name a registry: `//host/path/`. */
export const addressOf = (url: string): string => url.replace(/^https?:/, '').replace(/\/*$/, '/');

export function registriesIn(settings: Settings): Record<string, string> {
  return Object.fromEntries(Object.entries(pick(settings, isRegistryKey)).map(([key, url]) => [key, String(url)]));
}

export function hostsWithCredentials(settings: Settings): string[] {
  return Object.keys(pick(settings, isCredentialKey)).map((key) => hostOf(`https:${key.replace(/:\w+$/, '')}`));
}

/**
 * The registries and their logins, each login tied to one address. A login that names none would follow `registry`
 * to wherever a project points it.
 */
export function registrySettings(settings: Settings, defaultRegistry?: string): Settings {
  const tied: Settings = {};
  for (const [key, value] of Object.entries(registriesIn(settings))) {
    if (!/^https?:\/\//.test(value) || !URL.canParse(value)) continue;
    const { origin, pathname, username, password } = new URL(value);
    const url = origin + pathname.replace(/\/*$/, '/');
    tied[key] = url;
    if (username) tied[`${addressOf(url)}:_auth`] = base64(decodeURIComponent(`${username}:${password}`));
  }
  const main = tied.registry ?? defaultRegistry;
  for (const field of LOGIN_FIELDS) {
    const value = settings[field];
    if (value && main) tied[`${addressOf(String(main))}:${field}`] = value;
  }
  return { ...tied, ...pick(settings, isCredentialKey) };
}

export const hasUntiedLogin = (settings: Settings): boolean =>
  !settings.registry && LOGIN_FIELDS.some((field) => settings[field]);

/** The network settings of a `.yarnrc.yml`, under npm's names. Expand variables, then call `encodeYarnLogins`. */
export function fromYarnYaml(yaml: Tree): Settings {
  const settings: Settings = {};
  const put = (key: string, value: unknown): void => {
    if (value !== undefined && value !== null) settings[key] = String(value);
  };
  const putLogin = (registry: unknown, { npmAuthToken, npmAuthIdent }: Tree): void => {
    const prefix = typeof registry === 'string' ? `${addressOf(registry)}:` : '';
    put(`${prefix}_authToken`, npmAuthToken);
    put(`${prefix}_auth`, npmAuthIdent);
  };
  put('registry', yaml.npmRegistryServer);
  putLogin(undefined, yaml);
  for (const [scope, value] of Object.entries(recordOf(yaml.npmScopes))) {
    const entry = recordOf(value);
    put(`@${scope}:registry`, entry.npmRegistryServer);
    putLogin(entry.npmRegistryServer, entry);
  }
  for (const [registry, entry] of Object.entries(recordOf(yaml.npmRegistries))) putLogin(registry, recordOf(entry));
  put('proxy', yaml.httpProxy);
  put('https-proxy', yaml.httpsProxy);
  put('cafile', yaml.httpsCaFilePath ?? yaml.caFilePath);
  put('strict-ssl', yaml.enableStrictSsl);
  return settings;
}

/** The registries of a `pnpm-workspace.yaml`, under npm's names. */
export function fromPnpmYaml({ registry, registries }: Tree): Settings {
  const urls = Object.entries({ default: registry, ...recordOf(registries) }).filter(
    ([, url]) => typeof url === 'string',
  );
  return Object.fromEntries(
    urls.map(([scope, url]) => [scope === 'default' ? 'registry' : `${scope}:registry`, `${url}`]),
  );
}

/** Yarn accepts `user:password` where npm wants it in base64. */
export function encodeYarnLogins(settings: Settings): Settings {
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      key,
      key.endsWith('_auth') && value.includes(':') ? base64(String(value)) : value,
    ]),
  );
}

export const base64 = (text: string): string => Buffer.from(text).toString('base64');
