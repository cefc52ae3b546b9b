import { readFileSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { cacheDir } from '../src/cli/settings.ts';
import type { GateSummary } from '../src/model/evidence.ts';
import { nodeToolchains } from '../src/workspace/toolchains/index.ts';
import type { Fleet } from './fleets.ts';

export const CONCURRENCY = Math.min(availableParallelism(), 8);

export const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Every run gets repositories that nobody has migrated, under new paths, so that no mirror is warm. */
async function copyOf({ dir }: Fleet): Promise<{ cwd: string; repositories: string[] }> {
  const cwd = await mkdtemp(`${dir}-run-`);
  await execa`cp -a ${dir} ${join(cwd, 'code')}`;
  return { cwd, repositories: (await readdir(dir)).sort().map((name) => join(cwd, 'code', name)) };
}

export async function timed(work: Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work;
  return (performance.now() - started) / 1000;
}

interface DroverRun {
  seconds: number;
  peakMb: number;
  /** Writes each repository's gate commands as a script, for the loop. */
  writePlans(dir: string): Promise<void>;
}

export async function throughDrover(fleet: Fleet): Promise<DroverRun> {
  const { cwd, repositories } = await copyOf(fleet);
  const drover = (...args: string[]) =>
    execa(process.execPath, [beside('../dist/cli.js'), ...args], { cwd, env: { DROVER_HOME: join(cwd, 'board') } });
  const flags = ['--to', fleet.to, '--auto-merge', '--concurrency', String(CONCURRENCY)];
  const run = drover('run', 'node-upgrade', ...flags, ...repositories);
  let peakMb = 0;
  const watch = setInterval(() => {
    const kilobytes = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${run.pid}/status`, 'utf8'))?.[1];
    peakMb = Math.max(peakMb, Number(kilobytes ?? 0) / 1024);
  }, 200);
  run.on('exit', () => clearInterval(watch));
  const seconds = await timed(run);
  const { stdout } = await run;
  if (!stdout.includes(`: ${repositories.length} merged`)) throw new Error(`Not every row merged.\n${stdout}`);

  async function writePlans(dir: string): Promise<void> {
    await mkdir(dir);
    for (const repository of repositories) {
      const gates: GateSummary[] = JSON.parse((await drover('show', repository, '--json')).stdout).cells.baseline.gates;
      const lines = gates
        .filter(({ kind }) => kind !== 'install')
        .map(({ command, result }) => `${command} || ${result === 'passed' ? 'exit' : 'true'}\n`);
      await writeFile(join(dir, basename(repository)), lines.join(''));
    }
  }
  return { seconds, peakMb, writePlans };
}

export async function throughLoop(fleet: Fleet, plans: string): Promise<number> {
  const { cwd, repositories } = await copyOf(fleet);
  const toolchains = nodeToolchains({ cacheDir: cacheDir(), env: process.env });
  const [before, after] = [await toolchains.resolve(fleet.from), await toolchains.resolve(fleet.to)];
  // `npm run bench` sets these for its own Node and package.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_registry)/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    ...{ OLD_NODE: before.home, NEW_NODE: after.home, TO: fleet.to, PLANS: plans, WORK: join(cwd, 'work') },
    ...{ CI: 'true', npm_config_update_notifier: 'false' },
  };
  const options = { env, extendEnv: false, input: repositories.join('\0') };
  return timed(execa(options)`xargs -0 -n 1 -P ${CONCURRENCY} sh ${beside('loop.sh')}`);
}
