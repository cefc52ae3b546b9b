import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { programsOnPath } from '../../src/workspace/toolchains/installed.ts';
import { WARM_CACHE } from './registry.ts';

const INSTALL = `[ -e "$1/ready" ] || {
  rm -rf "$1" && micromamba create --yes --prefix "$1" --override-channels --channel conda-forge "$2" && : >"$1/ready"
}`;

/** The path of a server that some tests need: the one on PATH, or else conda-forge's, which is installed once. */
export async function condaProgram(name: string, spec = name): Promise<string> {
  const prefix = join(WARM_CACHE, name);
  const [own] = programsOnPath(name, process.env);
  if (own) return own;
  const [program, ready] = [join(prefix, 'bin', name), join(prefix, 'ready')];
  if (existsSync(ready)) return program;
  if (programsOnPath('micromamba', process.env).length === 0) {
    throw new Error(`These tests need ${name}. Put it on PATH, or install micromamba, which then fetches it.`);
  }
  // Several test files may ask at once, and two installs into one folder undo each other.
  await mkdir(WARM_CACHE, { recursive: true });
  await execa('flock', [`${prefix}.lock`, 'sh', '-c', INSTALL, 'sh', prefix, spec]);
  return program;
}
