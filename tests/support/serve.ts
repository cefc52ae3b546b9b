import { onTestFinished, vi } from 'vitest';
import type { User } from './story.ts';

/** Runs `drover serve` as the user, until the test ends. */
export async function serve(user: User, ...args: string[]) {
  const process = user.drover('serve', '--port', '0', ...args);
  let [printed, ended] = ['', false];
  process.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  const result = process.finally(() => {
    ended = true;
  });
  function stop() {
    process.kill('SIGINT');
    return result;
  }
  onTestFinished(async () => void (await stop()));
  await vi.waitUntil(() => ended || printed.endsWith('\n'), { timeout: 60_000, interval: 25 });
  if (ended) throw new Error((await result).stderr);
  const url = /at (http\S+)/.exec(printed)?.[1] ?? '';
  const [link = '', token = ''] = /http\S+#token=(\S+)/.exec(printed) ?? [];
  return { url, link, token, printed, stop, kill: () => process.kill('SIGKILL'), ...clientOf(url, token) };
}

export function clientOf(url: string, token: string) {
  const call = (method: string, path: string, body?: unknown, bearer = token) =>
    fetch(url + path, {
      method,
      headers: {
        ...(bearer && { authorization: `Bearer ${bearer}` }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body: JSON.stringify(body),
    });
  return { call, get: async (path: string, bearer = token) => (await call('GET', path, undefined, bearer)).json() };
}
