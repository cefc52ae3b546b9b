import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { execa } from 'execa';
import { DroverError } from '../../model/errors.ts';
import { condaPrefix } from '../../workspace/toolchains/conda-programs.ts';
import { programsOnPath } from '../../workspace/toolchains/installed.ts';
import type { Environment } from '../../workspace/toolchains/toolchain.ts';
import { readSettings } from '../common/manifest-files.ts';
import type { AdapterOptions } from '../part.ts';
import { settingOf } from './mod-file.ts';
import { compareGo, type GoProject } from './project.ts';

export interface GoToolchain {
  version: string;
  root: string;
}

interface WantedGo {
  /** The `go` line: nothing older can build the project. */
  least: string;
  /** The `toolchain` line, which Go reads as "this one or newer". */
  preferred?: string;
  /** The minor version that a version manager's file names. */
  pinned?: string;
}

/** The first with workspaces. */
const OLDEST = '1.18';
const minorOf = (version: string): string => /^1\.\d+/.exec(version)?.[0] ?? OLDEST;

export async function wantedGo(root: string, { dir, work, modules }: GoProject): Promise<WantedGo> {
  const files = [...(work ? [work] : []), ...modules];
  const valid = (version = ''): string | undefined => /^(?:go)?(1\.\d+(?:\.\d+|rc\d+)?)/.exec(version)?.[1];
  const least = files.map(({ directives }) => valid(settingOf(directives, 'go')) ?? OLDEST);
  const read = async (name: string): Promise<string> => {
    const at = (folder: string) => readSettings(root, posix.join(folder, name));
    return (await at(dir)) ?? (await at('.')) ?? '';
  };
  const pin = valid(
    (await read('.go-version')).trim() || /^go(?:lang)?\s+(\S+)/m.exec(await read('.tool-versions'))?.[1],
  );
  return {
    least: [OLDEST, ...least].sort(compareGo).at(-1) ?? OLDEST,
    preferred: valid(settingOf(files[0]?.directives ?? [], 'toolchain')),
    pinned: pin && minorOf(pin),
  };
}

/** The one on `PATH` first, then the newest. */
export async function installedGos(env: Environment): Promise<GoToolchain[]> {
  const home = env.HOME ?? homedir();
  // A shim tells where its toolchain lies. It is asked from a folder that no repository can write to.
  const ask = execa({
    cwd: '/',
    env: { ...env, GOTOOLCHAIN: 'local' },
    extendEnv: false,
    reject: false,
    timeout: 30_000,
  });
  const onPath = await Promise.all(programsOnPath('go', env).map((go) => ask(go, ['env', 'GOROOT'])));
  const shelves = [
    [join(home, 'sdk'), ''],
    [join(env.MISE_DATA_DIR ?? join(home, '.local/share/mise'), 'installs/go'), ''],
    [join(env.ASDF_DATA_DIR ?? join(home, '.asdf'), 'installs/golang'), 'go'],
    [join(env.GOENV_ROOT ?? join(home, '.goenv'), 'versions'), ''],
    [join(env.GOMODCACHE ?? join(home, 'go/pkg/mod'), 'golang.org'), ''],
  ] as const;
  const shelved = await Promise.all(
    shelves.map(async ([shelf, inside]) =>
      (await readdir(shelf).catch(() => [])).map((name) => join(shelf, name, inside)),
    ),
  );
  const at = async (roots: string[]) => (await Promise.all(roots.map(toolchainAt))).flat();
  const others = (await at(shelved.flat())).sort((a, b) => compareGo(b.version, a.version));
  return [...(await at(onPath.flatMap(({ stdout }) => stdout || []))), ...others];
}

async function toolchainAt(root: string): Promise<GoToolchain[]> {
  const version = /^go(1\.[\w.]+)/.exec(await readFile(join(root, 'VERSION'), 'utf8').catch(() => ''))?.[1];
  return version && existsSync(join(root, 'bin/go')) ? [{ version, root: await realpath(root) }] : [];
}

export async function chooseGo(
  { least, preferred = least, pinned }: WantedGo,
  installed: readonly GoToolchain[],
  options: AdapterOptions,
): Promise<GoToolchain> {
  const builds = ({ version }: GoToolchain): boolean => compareGo(version, least) >= 0;
  const pin = pinned && compareGo(pinned, minorOf(least)) >= 0 ? pinned : undefined;
  const fits = (go: GoToolchain): boolean =>
    builds(go) && (pin ? minorOf(go.version) === pin : compareGo(go.version, preferred) >= 0);
  const own = installed.find(fits);
  if (own) return own;
  const floor = [least, preferred].sort(compareGo)[1];
  const specs = [pin ? `go-nocgo=${pin}` : `go-nocgo>=${floor}`];
  const got = await condaPrefix({ ...options, specs, proof: 'go/bin/go' });
  const downloaded = 'prefix' in got ? await toolchainAt(join(got.prefix, 'go')) : [];
  // A pin is a wish, and only the `go` line a need. The evidence names the version that ran.
  const chosen = [...downloaded, ...installed].find(builds);
  if (chosen) return chosen;
  const why = 'why' in got ? ` ${got.why}` : '';
  const message = `The project needs Go ${least} or newer, and none is installed.${why}`;
  throw new DroverError('toolchain-missing', message, 'Install it, and put it on PATH.');
}
