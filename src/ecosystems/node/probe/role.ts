import fs from 'node:fs';
import path from 'node:path';

/**
 * - `launcher` starts other commands and runs none of the repository's code.
 * - `tool` lints or builds. What it executes is no evidence, so it is left alone.
 * - `host` runs the repository's code, if at all, through CommonJS or `vm`, so coverage can wait until it does.
 * - `program` is anything else.
 */
type Role = 'launcher' | 'tool' | 'host' | 'program';

const names = (list: string): Set<string> => new Set(list.split(/\s+/));

const LAUNCHERS = names(`npm npx yarn pnpm corepack cross-env cross-env-shell env-cmd dotenv-cli npm-run-all
  npm-run-all2 concurrently lerna turbo nx wireit c8`);
const TOOLS = names(`eslint standard semistandard ts-standard xo jshint jscs tslint eclint prettier stylelint
  @biomejs/biome typescript tsd tsup rollup webpack webpack-cli @babel/cli babel-cli rimraf remark-cli
  markdownlint-cli type-coverage @arethetypeswrong/cli @vercel/ncc unbuild microbundle dtslint cspell
  tap-spec tap-dot tap-min faucet`);
const HOSTS = names('jest jest-cli jest-worker react-scripts vitest tinypool');

export function roleOf(checkout: string, entry: string | undefined, nested: boolean): Role {
  if (isTestRunnerParent()) return process.execArgv.some((flag) => /test-isolation/.test(flag)) ? 'program' : 'host';
  // A worker thread has no entry yet.
  if (!entry) return process.env.VITEST && !nested ? 'host' : 'program';
  const installed = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//.exec(entry)?.[1];
  if (installed !== undefined && LAUNCHERS.has(installed)) return 'launcher';
  if (installed !== undefined && TOOLS.has(installed)) return 'tool';
  if (installed !== undefined && HOSTS.has(installed)) return 'host';
  const foreign = !entry.startsWith(`${checkout}/`) || entry.includes('/.yarn/');
  const manager = /^(np[mx](-cli)?|pnp[mx]|yarn(-[\d.]+|pkg)?)(\.[cm]?js)?$/.test(path.basename(entry));
  return foreign && manager ? 'launcher' : 'program';
}

/** Whether this is `node --test` itself, which starts a process for each file. */
export function isTestRunnerParent(): boolean {
  return process.execArgv.includes('--test');
}

/** The script that Node was asked to run. Wrappers such as nyc's change it after start-up. */
export function entryFile(): string | undefined {
  const script = process.argv[1];
  if (!script) return undefined;
  try {
    return fs.realpathSync(script);
  } catch {
    return script;
  }
}
