import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { openBoard } from '../src/board/open-board.ts';
import { type Postgres, startPostgres } from '../tests/support/postgres.ts';
import { beside, CONCURRENCY } from './contenders.ts';

export const CREWS = [1, 8] as const;
export const [WAITING_ROWS, WAIT_MS] = [160, 1000];

const MIGRATION = `import { defineMigration, defineStage, done } from 'drover';
const wait = defineStage({
  name: 'wait', picks: { status: 'queued' }, writes: ['status'],
  run: () => new Promise((resolve) => setTimeout(resolve, ${WAIT_MS}, done({ status: 'done' }))),
});
export default defineMigration({ name: 'wait', steps: [], stages: [wait] });`;

/** Rows a second, from adding the first to seeing the last done, through real processes that are already up. */
async function throughput(dir: string, server: Postgres, crew: number): Promise<number> {
  const [url, file, target] = [await server.newDatabase(), join(dir, 'wait.ts'), join(dir, 'app')];
  await mkdir(dir, { recursive: true });
  await writeFile(file, MIGRATION);
  await execa`git init --quiet ${target}`;
  const env = { PATH: process.env.PATH, HOME: dir, DROVER_DATABASE_URL: url };
  const drover = (...args: string[]) =>
    execa(process.execPath, [beside('../dist/cli.js'), ...args], { cwd: dir, env, extendEnv: false });
  const board = await openBoard({ home: dir, version: '0.0.0', create: false, postgres: { url } });
  const workers = Array.from({ length: crew }, () => drover('worker', file, '--concurrency', String(CONCURRENCY)));
  const ended = Promise.all(workers);
  async function until(met: () => Promise<boolean>): Promise<void> {
    while (!(await met())) await Promise.race([sleep(100), ended]);
  }
  try {
    await drover('run', file, target, '--workers');
    await until(
      async () => (await board.roster.workers()).filter(({ migrations }) => migrations.length > 0).length === crew,
    );

    const start = performance.now();
    for (let row = 0; row < WAITING_ROWS; row++) await board.addRow('wait', { target, key: `${row}` }, 'run');
    await until(async () => (await board.ids({ migration: 'wait', statuses: ['queued'] })).length === 0);
    const seconds = (performance.now() - start) / 1000;
    if ((await board.list()).some(({ row }) => row.status !== 'done')) throw new Error('A row is not done.');
    return WAITING_ROWS / seconds;
  } finally {
    for (const worker of workers) worker.kill('SIGTERM');
    await Promise.allSettled([ended, ...workers, board.close()]);
  }
}

export async function throughputs(dir: string): Promise<number[]> {
  const server = await startPostgres();
  try {
    const rates: number[] = [];
    for (const crew of CREWS) rates.push(await throughput(join(dir, String(crew)), server, crew));
    return rates;
  } finally {
    await server.stop();
  }
}
