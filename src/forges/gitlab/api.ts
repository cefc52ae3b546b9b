import { DroverError } from '../../model/errors.ts';
import { remembered } from '../common/remembered.ts';
import type { ForgeOptions } from '../forge.ts';
import { openRest } from '../rest/open-rest.ts';
import type { Pace, Rest } from '../rest/rest.ts';
import type { User } from './wire.ts';

const GITLAB_COM = 'https://gitlab.com';

/** It allows 2,000 requests and 60 notes a minute. Any other server has its own limits, and says so with a 429. */
const PACE_OF_GITLAB_COM: Pace = { readsPerMinute: 1500, writesPerMinute: 60 };

/** The largest that GitLab gives. */
export const PAGE = { per_page: 100 };

export interface Api {
  site: string;
  rest: Rest;
  options: ForgeOptions;
  token(): string;
  /** The token's account. */
  me(): Promise<User>;
}

export function openApi(options: ForgeOptions): Api {
  const { env, ...shared } = options;
  const token = (): string => {
    const value = env.GITLAB_TOKEN?.trim();
    if (value) return value;
    const next = 'Set GITLAB_TOKEN to one with the scope api.';
    throw new DroverError('forge-unauthorized', 'Drover has no token for GitLab: GITLAB_TOKEN is not set.', next);
  };
  const given = (env.GITLAB_API_URL?.trim() || GITLAB_COM).replace(/(\/api\/v4)?\/*$/, '');
  const rest = openRest({
    name: 'GitLab',
    variable: 'GITLAB_TOKEN',
    baseUrl: `${given}/api/v4`,
    headers: async () => ({ authorization: `Bearer ${token()}` }),
    pace: given.toLowerCase() === GITLAB_COM ? PACE_OF_GITLAB_COM : undefined,
    ...shared,
  });
  const site = new URL(given).href.replace(/\/$/, '');
  return { site, rest, options, token, me: remembered(() => rest.get<User>('/user')) };
}
