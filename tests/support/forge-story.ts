import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, vi } from 'vitest';
import { migration, RENAME_BOTH, service } from './fleet.ts';
import type { TestForge, TestRepository } from './forges/test-forge.ts';
import type { Files } from './registry.ts';
import { test, type User } from './story.ts';

export const BRANCH = 'drover/rename';

/** The tests only load `deploy.js`. CI runs `smoke.js`, which calls the export that it names. */
export function deployed(entry: 'sum' | 'version', files: Files = {}): Files {
  return service({
    'lib.js': 'exports.version = () => 1;\n\n\n\nexports.sum = (a, b) => a + b;\n',
    'deploy.js': deploying(entry),
    'test.js': `require('./deploy');\n${service()['test.js']}`,
    'smoke.js': "const { entry } = require('./deploy');\nrequire('./lib')[entry](1, 2);\n",
    ...files,
  });
}

export const deploying = (entry: string): string => `exports.entry = "${entry}";\n`;
export const MENDS_DEPLOY = { path: 'deploy.js', old: '"sum"', new: '"total"' };

/** No story waits for checks that may yet come. */
const IMPATIENT = { settleSeconds: 0, patienceMinutes: 0 };

async function sceneOf<Forge extends TestForge>(user: User, forge: Forge) {
  const org = (await forge.organisation()) as Awaited<ReturnType<Forge['organisation']>>;
  Object.assign(user.env, forge.env);
  const repos: TestRepository[] = [];
  const checked = new Set<string>();

  /** Runs `smoke.js` on a commit, and reports it as the job `smoke`. `false` when there was nothing to do. */
  async function ci(repo: TestRepository, commit: string | undefined): Promise<boolean> {
    if (!commit || (checked.has(repo.path + commit) && !(await repo.pendingJobs?.(commit))?.length)) return false;
    checked.add(repo.path + commit);
    const cwd = await mkdtemp(join(user.dir, 'ci-'));
    await repo.git('archive', '--output', join(cwd, 'files.tar'), commit);
    await execa({ cwd })`tar -xf files.tar`;
    const { failed, stderr } = await execa({ cwd, reject: false })`${process.execPath} smoke.js`;
    const state = failed ? 'failed' : 'passed';
    if (repo.job) await repo.job(commit, 'smoke', state, stderr || 'ok');
    else await repo.status(commit, 'smoke', state, /^\w*Error.*/m.exec(stderr)?.[0]);
    return true;
  }

  async function ciEverywhere(): Promise<boolean> {
    let worked = false;
    for (const repo of repos) {
      const heads = await repo.git('for-each-ref', '--format=%(objectname)', 'refs/heads');
      for (const commit of new Set(heads.split('\n'))) worked = (await ci(repo, commit)) || worked;
    }
    return worked;
  }

  const run = (...flags: string[]) =>
    user.drover('run', 'm.ts', `${forge.kind}:${org.name}/*`, '--auto-merge', ...flags);
  /** `habits` is data, and `more` is source text. */
  function plan(habits: Record<string, unknown> = {}, { steps = RENAME_BOTH, more = '' } = {}): Promise<void> {
    const fields = JSON.stringify({ ...habits, ci: { ...IMPATIENT, ...(habits.ci as object) } }).slice(1, -1);
    return user.write({ 'm.ts': migration(`${fields}, ${more}`, steps) });
  }
  await plan();

  return {
    ...{ forge, org, run, plan, ci, ciEverywhere },
    async repo(name: string, files: Files = deployed('version')) {
      const repo = (await org.repo(name, files)) as Awaited<ReturnType<(typeof org)['repo']>>;
      repos.push(repo);
      return repo;
    },
    /** Drover and CI take turns until CI has nothing left to do. */
    async settle(...flags: string[]) {
      await ciEverywhere();
      let last = await run(...flags);
      while (await ciEverywhere()) last = await run(...flags);
      return last;
    },
    /** One run with `--watch`, beside a CI that keeps up, for as long as `story` lasts. */
    async watching(flags: string[], story: (until: (met: () => unknown) => Promise<unknown>) => Promise<unknown>) {
      const running = run('--watch', '--poll', '0.3', ...flags);
      const until = (met: () => unknown) =>
        vi.waitUntil(() => ciEverywhere().then(met), { timeout: 90_000, interval: 200 });
      await story(until).finally(() => running.kill('SIGINT'));
      return running;
    },
  };
}

type Scene<Forge extends TestForge = TestForge> = Awaited<ReturnType<typeof sceneOf<Forge>>>;

/** A `test` whose stories share one forge. Each has a user with its token, an organisation, and a migration `m.ts`. */
export function storiesOn<Forge extends TestForge>(start: () => Promise<Forge>) {
  let forge: Forge;
  beforeAll(async () => {
    forge = await start();
  });
  afterAll(() => forge?.stop());
  return test.extend<{ scene: Scene<Forge> }>({ scene: async ({ user }, use) => use(await sceneOf(user, forge)) });
}
