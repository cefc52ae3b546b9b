import { generateKeyPairSync, type KeyPairKeyObjectResult, randomBytes, verify } from 'node:crypto';
import { found, type Handlers, Refusal } from './call.ts';
import { user } from './shapes.ts';
import type { Actor, World } from './world.ts';

export const APP_ID = '4711';
const APP_LOGIN = 'drover-app[bot]';

let keys: KeyPairKeyObjectResult | undefined;

export function appKeys(): KeyPairKeyObjectResult {
  keys ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
  return keys;
}

export function issueToken(world: World, actor: Actor): string {
  const token = `${actor.login.endsWith('[bot]') ? 'ghs' : 'ghp'}_${randomBytes(18).toString('hex')}`;
  world.tokens.set(token, actor);
  return token;
}

export function actorOf(world: World, authorization = ''): Actor | undefined {
  const token = /^(?:bearer|token) (.+)$/i.exec(authorization)?.[1] ?? '';
  const [header, payload, signature] = token.split('.');
  if (!payload || !signature) return world.tokens.get(token);
  if (
    !verify('sha256', Buffer.from(`${header}.${payload}`), appKeys().publicKey, Buffer.from(signature, 'base64url'))
  ) {
    return undefined;
  }
  const { iss, iat, exp } = JSON.parse(Buffer.from(payload, 'base64url').toString());
  const seconds = Date.now() / 1000;
  const valid = String(iss) === APP_ID && iat <= seconds && exp > seconds && exp <= seconds + 600;
  return valid ? { login: APP_LOGIN, claim: true } : undefined;
}

export const accountHandlers: Handlers = {
  'users/get-authenticated'({ actor }) {
    if (actor.login.endsWith('[bot]')) throw new Refusal(403, 'Resource not accessible by integration');
    return [200, user(actor.login)];
  },
  'apps/get-authenticated': () => [200, { id: Number(APP_ID), slug: 'drover-app', owner: user('boss') }],
  'apps/list-installations': ({ world, page }) => [
    200,
    page(world.installations.map((login, index) => ({ id: index + 1, account: user(login) }))),
  ],
  'apps/create-installation-access-token'({ world, params }) {
    found(world.installations[params.installation_id - 1]);
    const expires_at = new Date(Date.now() + world.tokenLifeMs).toISOString();
    return [201, { token: issueToken(world, { login: APP_LOGIN }), expires_at }];
  },
};
