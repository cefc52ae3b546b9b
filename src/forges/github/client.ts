import { createHash } from 'node:crypto';
import type { ForgeOptions } from '../forge.ts';
import { openRest } from '../rest/open-rest.ts';
import type { Rest } from '../rest/rest.ts';
import type { Address } from './address.ts';
import type { Credentials } from './credentials.ts';

export function openClient(
  { env, ...shared }: ForgeOptions,
  { baseUrl, pace }: Pick<Address, 'baseUrl' | 'pace'>,
  { variable, token, justIssued }: Credentials,
): Rest {
  const headers = async (): Promise<Record<string, string>> => ({
    accept: 'application/vnd.github+json',
    authorization: `Bearer ${await token()}`,
    'x-github-api-version': '2022-11-28',
  });
  return openRest({ name: 'GitHub', variable, baseUrl, headers, pace, etagOf, justIssued, ...shared });
}

/**
 * GitHub's ETags cover the token, and an App has a new one each hour and in each process. The recipe is undocumented,
 * so it is used only for a reply whose ETag it has reproduced.
 */
function etagOf(headers: Headers, text: string): string {
  const hashed = `${headers.get('accept')}:${headers.get('authorization')}:${text}`;
  return `"${createHash('sha256').update(hashed).digest('hex')}"`;
}
