import { mkdir, mkdtemp, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, test as plainTest } from 'vitest';
import { programsOnPath } from '../../src/workspace/toolchains/installed.ts';
import { type ModelServer, modelServer } from './model-server.ts';
import { type Files, writeFiles } from './registry.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
export const UPGRADE = ['run', 'node-upgrade', '--to', '24'];
export const BRANCH = 'drover/node-upgrade-24';
export const DUMMY_KEY = 'dummy-key-0123456789';

export const like = (pattern: RegExp) => expect.stringMatching(pattern);

const AUTHOR = ['-c', 'user.name=Owner', '-c', 'user.email=owner@example.com', '-c', 'protocol.file.allow=always'];

/** A package on Node 20 whose one test runs `index.js`. */
export function tested(files: Files = {}, scripts: Record<string, string> = {}): Files {
  return {
    '.nvmrc': '20\n',
    'package.json': { name: 'app', version: '1.0.0', scripts: { test: 'node test.js', ...scripts } },
    'index.js': 'exports.add = (a, b) => a + b;\n',
    'test.js': testFile({ adds: 'assert.equal(app.add(1, 2), 3)' }),
    ...files,
  };
}

/** Bodies can use `assert`, `app`, `fs`, `t` and `isNew`, which is true on Node 24. */
export function testFile(tests: Record<string, string>): string {
  return [
    "const { test } = require('node:test'), assert = require('node:assert'), fs = require('node:fs');",
    "const app = require('./index'), isNew = process.version.startsWith('v24');",
    ...Object.entries(tests).map(([name, body]) => `test(${JSON.stringify(name)}, async (t) => { ${body} });`),
    '',
  ].join('\n');
}

/** A user with a home, a board and a cache of their own, and an environment that holds nothing of this machine's. */
export async function newUser() {
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'drover-story-')));
  await mkdir(join(dir, 'home'));
  const programs = ['git', 'bwrap'].flatMap((name) => programsOnPath(name, process.env).map(dirname));
  const env: Record<string, string> = {
    HOME: join(dir, 'home'),
    USER: 'pat',
    PATH: [process.env.DROVER_TEST_NODE_20, process.env.DROVER_TEST_NODE_24, ...programs, '/bin'].join(delimiter),
    DROVER_CACHE: join(dir, 'cache'),
    DROVER_NODE_SOURCES: 'none',
  };
  const options = () => ({ cwd: dir, env, extendEnv: false, stdin: 'ignore' }) as const;
  const drover = (...args: string[]) => execa(process.execPath, [CLI, ...args], { ...options(), reject: false });

  async function repo(name: string, files: Files = tested(), branch = 'main') {
    const path = join(dir, name);
    const git = async (...args: string[]) =>
      (await execa('git', [...AUTHOR, ...args], { ...options(), cwd: path })).stdout;
    const commit = async (changes: Files, message = 'A change by the owner') => {
      await writeFiles(path, changes);
      await git('add', '--all');
      await git('commit', '--quiet', '--allow-empty', '--message', message);
      return git('rev-parse', 'HEAD');
    };
    await mkdir(path, { recursive: true });
    await git('init', '--quiet', `--initial-branch=${branch}`);
    return {
      ...{ path, git, commit },
      firstCommit: Object.keys(files).length > 0 ? await commit(files, 'Start') : '',
      head: () => git('rev-parse', branch),
      subjects: async () => (await git('log', '--format=%s', branch)).split('\n'),
      read: (file: string) => readFile(join(path, file), 'utf8'),
      /** The row as `drover show --json` gives it. */
      row: () => show(path),
    };
  }

  const servers: ModelServer[] = [];
  /** Gives the user a dummy key to every provider, each of which `script` plays. */
  async function models(script: Parameters<typeof modelServer>[0]) {
    const server = await modelServer(script);
    servers.push(server);
    Object.assign(env, { ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: server.url });
    Object.assign(env, { OPENAI_API_KEY: DUMMY_KEY, OPENAI_BASE_URL: `${server.url}/v1` });
    return server;
  }

  const show = async (row: string, ...flags: string[]) =>
    JSON.parse((await drover('show', row, '--json', ...flags)).stdout);
  return {
    ...{ dir, env, drover, repo, show, models },
    write: (files: Files) => writeFiles(dir, files),
    upgrade: (...args: string[]) => drover(...UPGRADE, '--auto-merge', ...args),
    rows: async () => JSON.parse((await drover('status', '--json')).stdout).rows,
    async remove() {
      await Promise.all(servers.map((server) => server.close()));
      await rm(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type User = Awaited<ReturnType<typeof newUser>>;

export const test = plainTest.extend<{ user: User }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  user: async ({}, use) => {
    const user = await newUser();
    await use(user);
    await user.remove();
  },
});
