import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { vi } from 'vitest';
import { CLI, type User } from './story.ts';

export const until = (met: () => unknown) => vi.waitUntil(met, { timeout: 90_000, interval: 100 });

/** Starts a worker with a home and a cache of its own. */
export async function startWorker(user: User, name: string, args: string[] = [], env: Record<string, string> = {}) {
  const cwd = join(user.dir, 'machines', name);
  await mkdir(cwd, { recursive: true });
  const child = execa(process.execPath, [CLI, 'worker', '--name', name, ...args], {
    ...{ cwd, extendEnv: false, stdin: 'ignore', reject: false, all: true, forceKillAfterDelay: false },
    env: { ...user.env, HOME: cwd, DROVER_CACHE: join(cwd, 'cache'), ...env },
  });
  let output = '';
  child.all.on('data', (chunk) => {
    output += chunk;
  });
  await until(() => output.includes(`Worker ${name} takes`) || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error(output);
  return {
    pid: child.pid,
    output: () => output,
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    ended: () => child.then(({ exitCode }) => exitCode),
  };
}

export type TestWorker = Awaited<ReturnType<typeof startWorker>>;
