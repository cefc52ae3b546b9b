// Only Node's own modules are imported here: the runners' node_modules would shadow Drover's.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { observeTests } from '../../src/ecosystems/node/observe/index.ts';
import type { TestReport, TestStatus } from '../../src/model/tests.ts';

// Either can be replaced, to try other versions of the runners or another Node.
const RUNNERS = process.env.DROVER_TEST_RUNNERS ?? import.meta.dirname;
const NODE = process.env.DROVER_TEST_NODE ?? process.execPath;

const run = promisify(execFile);

export type Files = Record<string, string>;

export interface ObservedRun extends TestReport {
  statuses: Record<string, TestStatus>;
  messageOf(id: string): string | undefined;
  output: string;
}

/** Installs aside and then renames, since two test files may ask at once and either may be interrupted. */
export async function installRunners(): Promise<void> {
  const installed = join(RUNNERS, 'node_modules');
  if (existsSync(installed)) return;
  // Git ignores this folder, and it is on the same file system.
  const cache = join(import.meta.dirname, '..', '..', 'node_modules', '.cache');
  await mkdir(cache, { recursive: true });
  const cwd = await mkdtemp(join(cache, 'runners-'));
  try {
    for (const file of ['package.json', 'package-lock.json']) await copyFile(join(RUNNERS, file), join(cwd, file));
    await run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd });
    await rename(join(cwd, 'node_modules'), installed);
  } catch (error) {
    if (!existsSync(installed)) throw error;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

/** Lends `use` a checkout of `files`, in a path that needs quoting. */
export async function withCheckout<T>(files: Files, use: (checkout: string, reportDir: string) => Promise<T>) {
  const root = await mkdtemp(join(tmpdir(), 'drover-runners-'));
  const [checkout, reportDir] = [join(root, "the repo's"), join(root, `report "$(x)" 'dir'`)];
  await Promise.all([mkdir(checkout), mkdir(reportDir)]);
  try {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(checkout, path)), { recursive: true });
      await writeFile(join(checkout, path), text);
    }
    return await use(checkout, reportDir);
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}

/** Runs `script` as a package manager would, in a checkout that tracks `files`. */
export function observedRun(script: string, files: Files, { coverage = true, shim = true } = {}): Promise<ObservedRun> {
  const tracked = { 'package.json': '{}', ...files };
  return withCheckout(tracked, async (checkout, reportDir) => {
    await symlink(join(RUNNERS, 'node_modules'), join(checkout, 'node_modules'));
    const nodeVersion = (await run(NODE, ['--version'])).stdout;
    const trackedFiles = Object.keys(tracked);
    const observation = await observeTests({ checkout, cwd: checkout, reportDir, nodeVersion, trackedFiles, coverage });
    const scratch = dirname(checkout);
    const tools = join(RUNNERS, 'node_modules', '.bin');
    const PATH = [...(shim ? observation.path : []), dirname(NODE), tools, process.env.PATH].join(':');
    const env = { PATH, CI: 'true', HOME: scratch, TMPDIR: scratch, npm_config_update_notifier: 'false' };
    const { stdout: output } = await run('sh', ['-c', `exec 2>&1 </dev/null; ${script}; true`], {
      cwd: checkout,
      env: { ...env, CACHE_DIR: join(scratch, 'cache'), ...observation.env },
    });
    const report = await observation.read(output);
    return {
      ...report,
      statuses: Object.fromEntries(report.tests.map(({ id, status }) => [id, status])),
      messageOf: (id) => report.tests.find((test) => test.id === id)?.message,
      output,
    };
  });
}
