import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { startGitHub } from '../tests/support/forges/github.ts';
import { beside, CONCURRENCY } from './contenders.ts';
import { LICENSED, yearMigration } from './pull-requests.ts';

export const OPEN_PULL_REQUESTS = Number(process.env.DROVER_BENCH_REPOSITORIES ?? 500);

interface Requests {
  all: number;
  /** Those that GitHub holds against the hourly limit, which a 304 is not. */
  counted: number;
}

const POLL_SECONDS = 120;
const QUIET_MS = 10_000;

/** The requests of one pass of `--watch` over pull requests of which half wait for CI, and half for a person. */
export async function idlePass(dir: string): Promise<Requests> {
  const github = await startGitHub();
  await mkdir(dir);
  try {
    const org = await github.organisation();
    const names = Array.from({ length: OPEN_PULL_REQUESTS }, (_, index) => `service-${index}`);
    const repos = await pLimit(CONCURRENCY).map(names, (name) => org.repo(name, LICENSED));
    await writeFile(join(dir, 'year.ts'), yearMigration('year', 'ci: { settleSeconds: 0 }'));
    const run = execa({ cwd: dir, env: { ...github.env, PATH: process.env.PATH, HOME: dir }, extendEnv: false });
    const drover = (...args: string[]) => run(process.execPath, [beside('../dist/cli.js'), ...args]);
    await drover('run', 'year.ts', `github:${org.name}/*`);
    for (const [index, repo] of repos.entries()) {
      await repo.status(`${await repo.head('drover/year')}`, 'test', index % 2 ? 'pending' : 'passed');
    }
    await drover('run', 'year.ts');
    const statuses: string[] = JSON.parse((await drover('status', '--json')).stdout).rows.map(({ status }) => status);
    if (statuses.some((status) => status !== 'open' && status !== 'review')) throw new Error('A row is not idle.');

    async function nextPass(): Promise<Requests> {
      github.resetCounts();
      for (let seen = 0; seen === 0 || seen < github.counts().all; await sleep(QUIET_MS)) seen = github.counts().all;
      return github.counts();
    }
    const watching = drover('run', 'year.ts', '--watch', '--poll', String(POLL_SECONDS));
    // A run begins by asking every question anew, so its first pass is not an idle one.
    const passes = nextPass().then(nextPass);
    return await Promise.race([passes, watching.then(() => passes)]).finally(() => watching.kill('SIGINT'));
  } finally {
    await github.stop();
  }
}
