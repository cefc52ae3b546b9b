import { DroverError } from '../../model/errors.ts';
import { remembered } from '../common/remembered.ts';
import type { ForgeOptions } from '../forge.ts';
import { openRest } from '../rest/open-rest.ts';
import type { Rest } from '../rest/rest.ts';
import type { User } from './wire.ts';

export interface Api {
  /** `Gitea` or `Forgejo`. */
  name: string;
  site: string;
  rest: Rest;
  options: ForgeOptions;
  token(): string;
  /** The token's account. */
  me(): Promise<User>;
}

export function openApi(options: ForgeOptions): Api {
  const { env, ...shared } = options;
  // An address goes with the token of the same name, so that neither server is sent the other's.
  const name = !env.GITEA_URL?.trim() && env.FORGEJO_URL?.trim() ? 'Forgejo' : 'Gitea';
  const variable = `${name.toUpperCase()}_TOKEN`;
  const address = env[`${name.toUpperCase()}_URL`]?.trim();
  if (!address) {
    const next = 'Set GITEA_URL and GITEA_TOKEN, or FORGEJO_URL and FORGEJO_TOKEN.';
    throw new DroverError('forge-address', 'Drover does not know the address of your Gitea or Forgejo.', next);
  }
  const token = (): string => {
    const value = env[variable]?.trim();
    if (value) return value;
    const next = `Set ${variable} to one with write:repository, write:issue, read:organization and read:user.`;
    throw new DroverError('forge-unauthorized', `Drover has no token for ${name}: ${variable} is not set.`, next);
  };
  const given = address.replace(/(\/api\/v1)?\/*$/, '');
  const headers = async (): Promise<Record<string, string>> => ({ authorization: `token ${token()}` });
  const rest = openRest({ name, variable, baseUrl: `${given}/api/v1`, headers, ...shared });
  const site = new URL(given).href.replace(/\/$/, '');
  return { name, site, rest, options, token, me: remembered(() => rest.get<User>('/user')) };
}
