import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, posix } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import { DroverError } from '../../model/errors.ts';
import { condaPrefix } from '../../workspace/toolchains/conda-programs.ts';
import { programsOnPath } from '../../workspace/toolchains/installed.ts';
import type { Environment } from '../../workspace/toolchains/toolchain.ts';
import { readSettings } from '../common/manifest-files.ts';
import type { AdapterOptions } from '../part.ts';
import { at, parseToml, textOf } from './toml.ts';
import { upFrom, type Workspace } from './workspace.ts';

export interface RustToolchain {
  version: string;
  root: string;
  host: string;
  /** The major version, which coverage tools must share. */
  llvm: string;
  readOnly: string[];
}

interface WantedRust {
  channel?: string;
  /** The highest `rust-version`. */
  least?: string;
}

export async function wantedRust(top: string, { root, members }: Workspace): Promise<WantedRust> {
  const stated = [at(root.table, 'workspace', 'package'), ...members.map(({ table }) => table.package)];
  const versions = stated.flatMap((table) => semver.coerce(textOf(at(table, 'rust-version')))?.version ?? []);
  const least = versions.sort(semver.compare).at(-1);
  for (const file of upFrom(root.dir).flatMap((dir) =>
    ['', '.toml'].map((end) => posix.join(dir, `rust-toolchain${end}`)),
  )) {
    const text = (await readSettings(top, file))?.trim();
    if (!text) continue;
    // A `path` there would name a compiler of the repository's own, which is never run outside the sandbox.
    return {
      least,
      channel: /^[\w.-]+$/.test(text) ? text : textOf(at(parseToml(text, file), 'toolchain', 'channel')),
    };
  }
  return { least };
}

export async function chooseRust({ channel, least }: WantedRust, options: AdapterOptions): Promise<RustToolchain> {
  const { env } = options;
  const number = /^1\.\d+(\.\d+)?$/.test(channel ?? '') ? channel : undefined;
  const named = channel !== undefined && channel !== 'stable' && !number;
  const range = number ?? `>=${least ?? '1'}`;
  const shelf = join(env.RUSTUP_HOME ?? join(env.HOME ?? homedir(), '.rustup'), 'toolchains');
  const names = (await readdir(shelf).catch(() => [])).sort().reverse();
  const ofChannel = names.filter((name) => name === channel || name.replace(/-[a-z]\w+-[a-z].*$/, '') === channel);
  const others = named ? [] : [...(await defaultRoots(env)), ...names.map((name) => join(shelf, name))];
  for (const root of [...ofChannel.map((name) => join(shelf, name)), ...others]) {
    const found = await toolchainAt(root);
    // Only where nothing is pinned may the user's default be a nightly.
    const version = channel ? found?.version : found?.version.replace(/-.*/, '');
    if (found && (named || semver.satisfies(version ?? '', range))) return found;
  }

  const specs = [number ? `rust=${number}` : least ? `rust>=${least}` : 'rust'];
  const got = named ? { why: 'Only rustup has it.' } : await condaPrefix({ ...options, specs, proof: 'bin/cargo' });
  const downloaded = 'prefix' in got ? await toolchainAt(got.prefix) : undefined;
  // It links with a compiler from the same prefix.
  if (downloaded) return { ...downloaded, readOnly: [downloaded.root] };
  const name = (channel ?? least ?? 'stable').replace(/[^\w.-]/g, '?');
  const message = `The project needs Rust ${name}, which is not installed. ${'why' in got ? got.why : ''}`.trim();
  throw new DroverError('toolchain-missing', message, `Install it: rustup toolchain install ${name}`);
}

/** A shim tells where its toolchain lies. It is asked from a folder that no repository can write to. */
async function defaultRoots(env: Environment): Promise<string[]> {
  const [rustc] = programsOnPath('rustc', env);
  if (!rustc) return [];
  const options = { cwd: '/', env: { ...env, RUSTUP_AUTO_INSTALL: '0' }, extendEnv: false, timeout: 60_000 };
  const { stdout, failed } = await execa(rustc, ['--print', 'sysroot'], { ...options, reject: false });
  // A distribution may keep Cargo beside the compiler's link, and not in its sysroot.
  return failed ? [] : [stdout, dirname(dirname(rustc))].filter((root) => existsSync(join(root, 'lib/rustlib')));
}

async function toolchainAt(folder: string): Promise<RustToolchain | undefined> {
  if (!existsSync(join(folder, 'bin/cargo'))) return undefined;
  const root = await realpath(folder);
  const options = { cwd: '/', env: {}, extendEnv: false, timeout: 60_000, reject: false };
  const { stdout = '' } = await execa(join(root, 'bin/rustc'), ['-vV'], options);
  const [version, host, llvm = ''] = [/^release: (\S+)/m, /^host: (\S+)/m, /^LLVM version: (\d+)/m].map(
    (pattern) => pattern.exec(stdout)?.[1],
  );
  // Not the whole root, which may be the user's `~/.local`.
  const readOnly = ['bin', 'lib', 'libexec'].map((name) => join(root, name));
  return version && host ? { version, root, host, llvm, readOnly } : undefined;
}
