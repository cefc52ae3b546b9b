import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { listFiles } from '../../src/graph/listing.ts';
import { repoFiles } from '../../src/migration/repo-files.ts';
import { STEP_CONTEXT } from '../../src/migration/step-context.ts';
import { cleanUp } from '../../src/recipes/extract-modules/clean-up.ts';
import { extractionSteps } from '../../src/recipes/extract-modules/extract.ts';
import { settingsOf } from '../../src/recipes/extract-modules/options.ts';
import { prepare } from '../../src/recipes/extract-modules/prepare.ts';
import { setFlags } from '../../src/recipes/extract-modules/set-flags.ts';
import { LINK, shop } from './monolith.ts';
import { type Files, writeFiles } from './registry.ts';
import { tree } from './tree.ts';

const TOOLS = fileURLToPath(new URL('../../node_modules/.bin', import.meta.url));

/** The recipe's steps on a prepared folder, with no board and no gates around them. */
export async function workshop(files: Files, manifest?: object, options = {}) {
  const [dir, cache, settings] = [await tree(shop(files, manifest)), await tree({}), settingsOf(options)];
  const findings: { code: string; message: string; needsPerson?: boolean }[] = [];
  const env = { PATH: `${dirname(process.execPath)}:${TOOLS}:/usr/bin:/bin` };
  const shell = (command: string) =>
    execa('sh', ['-c', command], { cwd: dir, env, extendEnv: false, reject: false, all: true });
  const repo = () => ({
    ...repoFiles({ dir, files: listFiles(dir).paths, mirror: { dir: cache } } as never, {} as never),
    ...{ [STEP_CONTEXT]: { supervisor: { agents: [] } }, node: process.versions.node },
    run: (command: string) =>
      shell(command).then(({ exitCode = 1, all }) => ({ exitCode, output: all, durationMs: 0 })),
    refreshLockfile: async () => {},
    report: (finding) => void findings.push(finding),
  });
  await prepare(repo(), settings);
  await shell(LINK);
  return {
    ...{ dir, findings, shell, repo },
    codes: () => findings.map(({ code, needsPerson }) => code + (needsPerson ? '!' : '')),
    read: (path: string) => readFileSync(join(dir, path), 'utf8'),
    has: (path: string) => existsSync(join(dir, path)),
    write: (more: Files) => writeFiles(dir, more),
    output: async (entry = 'src/main.js') => (await shell(`node ${entry}`)).all,
    /** Parity is the last step, and by far the slowest. */
    async extract(moved: string[], { parity = false } = {}) {
      const steps = extractionSteps(settings, { files: moved, flag: 'test' });
      for (const { run } of parity ? steps : steps.slice(0, -1)) await run(repo());
    },
    setFlag: (moved: string[], to: number, from?: number) => setFlags(repo(), settings, [{ files: moved, to, from }]),
    async cleanUp(moved: string[]) {
      await this.setFlag(moved, 100);
      await cleanUp(repo(), settings, moved);
    },
  };
}
