import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { CommandResult } from '../model/command.ts';
import type { Limits, Reach, Sandbox } from '../sandbox/sandbox.ts';
import { checkHeld } from './held-folder.ts';

export interface RunOptions {
  /** Absolute. The checkout by default. */
  cwd?: string;
  env?: Readonly<Record<string, string>>;
  /** Directories to put ahead of the system's on `PATH`. */
  path?: readonly string[];
  readOnly?: readonly string[];
  /** Beyond the checkout and the scratch directory. */
  writable?: readonly string[];
  network?: boolean;
  forwards?: readonly number[];
  reach?: Reach;
  limits?: Partial<Limits>;
  input?: string;
  /** Ends the command, as the site's own does. */
  signal?: AbortSignal;
}

/** A checkout in which a repository's code may run. */
export interface Site {
  dir: string;
  /** Private to this checkout and outside it. Commands can write here, and it goes when the checkout goes. */
  scratch: string;
  isolated: boolean;
  limits: Limits;
  signal?: AbortSignal;
  run(argv: readonly [string, ...string[]], options?: RunOptions): Promise<CommandResult>;
  /** From now on, a command that puts a link in place of this folder of the checkout or of `scratch` is an error. */
  hold(folder: string): Promise<void>;
}

interface SiteOptions {
  dir: string;
  scratch: string;
  sandbox: Sandbox;
  limits: Limits;
  /** Visible to every command. */
  readOnly?: readonly string[];
  signal?: AbortSignal;
}

const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin', '/usr/sbin', '/sbin'];

/** Beside the scratch folder: inside it, a command could put a link in its place, and the next would get the link's target. */
export const tmpIn = (scratch: string): string => `${scratch}-tmp`;

export async function openSite({ dir, scratch, sandbox, limits, readOnly = [], signal }: SiteOptions): Promise<Site> {
  const home = join(scratch, 'home');
  const tmp = tmpIn(scratch);
  await Promise.all([mkdir(home, { recursive: true }), mkdir(tmp, { recursive: true })]);
  const held = new Set<string>();
  const check = (folder: string): Promise<void> => checkHeld(folder.startsWith(`${dir}/`) ? dir : scratch, folder);
  async function checkAll(): Promise<void> {
    // Every link must be gone before the first error lets a clean-up start.
    const failures: unknown[] = [];
    for (const folder of held) await check(folder).catch((error: unknown) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }
  const run: Site['run'] = (argv, options = {}) =>
    sandbox.run({
      argv,
      cwd: options.cwd ?? dir,
      env: {
        // Runners wait in watch mode without it.
        CI: 'true',
        HOME: home,
        LANG: 'C.UTF-8',
        TZ: 'UTC',
        PATH: [...(options.path ?? []), ...SYSTEM_PATH].join(':'),
        ...options.env,
      },
      tmp,
      writable: [dir, scratch, ...(options.writable ?? [])],
      readOnly: [...readOnly, ...(options.readOnly ?? [])],
      network: options.network ?? false,
      forwards: options.forwards,
      reach: options.reach,
      limits: { ...limits, ...options.limits },
      input: options.input,
      signal: signal && options.signal ? AbortSignal.any([signal, options.signal]) : (signal ?? options.signal),
    });
  return {
    ...{ dir, scratch, limits, signal, isolated: sandbox.isolates },
    run: (argv, options) => run(argv, options).finally(checkAll),
    hold(folder) {
      held.add(folder);
      return check(folder);
    },
  };
}
