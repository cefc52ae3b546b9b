import { setTimeout as sleep } from 'node:timers/promises';
import { PASSWORD } from './server.ts';

/** Calls the API, and throws unless that succeeds. */
export type Call = <Body = unknown>(method: string, path: string, body?: unknown) => Promise<Body>;

export interface Person {
  token: string;
  call: Call;
}

export type People = Record<'boss' | 'drover' | 'pat' | 'sam', Person>;

export const basic = (user: string, secret: string): string => `Basic ${btoa(`${user}:${secret}`)}`;

/** The least that Drover's token needs, as the docs give it. */
const DROVER_SCOPES = ['write:repository', 'write:issue', 'read:organization', 'read:user'];

export async function signUp(url: string): Promise<People> {
  const signIn = async (name: string, scopes = ['all']): Promise<Person> => {
    const withPassword = caller(url, basic(name, PASSWORD));
    const { sha1 } = await withPassword<{ sha1: string }>('POST', `/users/${name}/tokens`, { name: 'tests', scopes });
    return { token: sha1, call: caller(url, `token ${sha1}`) };
  };
  const boss = await signIn('boss');
  const add = async (username: string, scopes?: string[]): Promise<Person> => {
    const user = { username, email: `${username}@example.com`, password: PASSWORD, must_change_password: false };
    await boss.call('POST', '/admin/users', user);
    return signIn(username, scopes);
  };
  return { boss, drover: await add('drover', DROVER_SCOPES), pat: await add('pat'), sam: await add('sam') };
}

function caller(url: string, authorization: string): Call {
  return async (method, path, body) => {
    const headers = { authorization, 'content-type': 'application/json' };
    const reply = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
}

/** Gitea does much of its work from queues, and a person would simply try again. */
export async function patiently<Result>(passing: RegExp, attempt: () => Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + 90_000; ; await sleep(50)) {
    try {
      return await attempt();
    } catch (error) {
      if (!passing.test(String(error)) || Date.now() > deadline) throw error;
    }
  }
}
