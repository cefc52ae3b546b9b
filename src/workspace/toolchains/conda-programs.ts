import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../model/errors.ts';
import { ensureEntry, finishedEntry } from './cache-entry.ts';
import { micromambaIn } from './conda-forge.ts';
import type { Environment } from './toolchain.ts';

interface ProgramRequest {
  /** As conda writes them: `python=3.12`, `gradle`. */
  specs: readonly string[];
  /** A file that a whole installation has, such as `bin/python`. */
  proof: string;
  cacheDir: string;
  env: Environment;
  note(text: string): void;
  signal?: AbortSignal;
}

/** The prefix of conda-forge's build, which is downloaded once. Otherwise why it cannot be had, as a sentence. */
export async function condaPrefix(request: ProgramRequest): Promise<{ prefix: string } | { why: string }> {
  const { specs, proof, cacheDir, env, note, signal } = request;
  const entry = join(
    cacheDir,
    'programs',
    specs.join('+').replace(/[^\w.+-]/g, (sign) => `_${sign.charCodeAt(0)}`),
  );
  const finished = await finishedEntry(entry, proof);
  if (finished) return { prefix: finished };
  if (env.DROVER_DOWNLOADS === 'none') return { why: 'DROVER_DOWNLOADS=none forbids a download.' };
  const micromamba = micromambaIn(env, signal);
  if (!micromamba) return { why: 'With micromamba on PATH, Drover would download it from conda-forge.' };
  const install = async (prefix: string): Promise<void> => {
    note(`Downloading ${specs.join(' and ')} from conda-forge`);
    const root = join(dirname(prefix), 'mamba');
    await micromamba(root, ['create', '--yes', '--quiet', '--prefix', prefix, ...specs], 900_000);
    await rm(root, { recursive: true, force: true });
  };
  try {
    return { prefix: await ensureEntry(entry, proof, install, signal) };
  } catch (error) {
    signal?.throwIfAborted();
    return { why: `conda-forge failed: ${messageOf(error)}` };
  }
}
