import { mkdtemp, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { DroverError } from '../model/errors.ts';
import { bubblewrap } from '../sandbox/bubblewrap.ts';
import { noSandbox } from '../sandbox/none.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { SandboxChoice } from './options.ts';
import { cacheDir, homeDir } from './settings.ts';

const PROBE_LIMITS = { timeoutMs: 10_000, idleMs: 10_000, outputBytes: 1e6, memoryBytes: 1e9 };

/** Bubblewrap, once it has been seen to start: many containers forbid the namespaces that it needs. */
export async function workingBubblewrap(): Promise<Sandbox> {
  const sandbox = bubblewrap({ hidden: [homedir(), homeDir(), cacheDir()] });
  const tmp = await mkdtemp(join(tmpdir(), 'drover-'));
  const { exitCode, output } = await sandbox
    .run({
      argv: ['/bin/sh', '-c', ':'],
      cwd: '/',
      env: {},
      tmp,
      writable: [],
      readOnly: [],
      network: false,
      limits: PROBE_LIMITS,
    })
    .finally(() => rm(tmp, { recursive: true }));
  if (exitCode === 0) return sandbox;
  throw new DroverError('sandbox-missing', `bubblewrap cannot start here: ${output.trim()}.`, 'Allow user namespaces');
}

export async function chooseSandbox(
  choice: SandboxChoice,
  /** What may not run without a sandbox, if the run has any such thing. */
  untrusted: 'Code from a URL' | 'An agent' | undefined,
  warn: (text: string) => void,
): Promise<Sandbox> {
  if (choice === 'none') return noSandbox();
  if (choice === 'container' || choice === 'kubernetes') {
    throw new DroverError('unsupported', `This Drover has no ${choice} sandbox.`, 'Use bubblewrap or none.');
  }
  try {
    return await workingBubblewrap();
  } catch (error) {
    if (!(error instanceof DroverError) || choice === 'bubblewrap') throw error;
    if (untrusted) {
      const message = `${error.message} ${untrusted} does not run without a sandbox unless you say so.`;
      throw new DroverError(error.code, message, `${error.next}, or pass --sandbox none`);
    }
    warn(
      `Warning: ${error.message} The repositories' code runs with no sandbox, and can read your files. ${error.next}`,
    );
    return noSandbox();
  }
}
