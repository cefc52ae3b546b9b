import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { DroverError } from '../model/errors.ts';
import { withForwards } from './forwards.ts';
import { prepareMounts } from './mounts.ts';
import type { Sandbox, SandboxCommand } from './sandbox.ts';
import { FIRST_INPUT_DESCRIPTOR, supervise } from './supervise.ts';
import { accountFiles, coveredInSystem, SETTINGS, SYSTEM } from './system.ts';

/** Root becomes an ordinary user inside: tools and tests behave differently as root. */
const ORDINARY_USER = 1000;

interface BubblewrapOptions {
  /** Directories that stay out of view even when they lie under a system directory: the user's home, the board. */
  hidden: readonly string[];
  /** Where to look for `bwrap`. Never the command's own `PATH`, which a repository can write to. */
  searchPath?: string;
}

export function bubblewrap({ hidden, searchPath = process.env.PATH ?? '' }: BubblewrapOptions): Sandbox {
  const executable = searchPath
    .split(delimiter)
    .map((directory) => join(directory, 'bwrap'))
    .find((path) => isAbsolute(path) && existsSync(path));
  if (!executable) {
    throw new DroverError('sandbox-missing', 'bubblewrap is not installed.', 'Install it: apt-get install bubblewrap');
  }
  const user = process.getuid?.() || ORDINARY_USER;
  const fixed = [
    ...['--unshare-all', '--unshare-user', '--uid', `${user}`, '--gid', `${user}`],
    ...['--cap-drop', 'ALL', '--die-with-parent'],
    ...SYSTEM.filter((path) => existsSync(path)).flatMap(systemMount),
    ...SETTINGS.flatMap((path) => ['--ro-bind-try', path, path]),
    ...coveredInSystem(hidden).flatMap((path) => ['--tmpfs', path]),
    ...['--ro-bind-data', String(FIRST_INPUT_DESCRIPTOR), '/etc/passwd'],
    ...['--ro-bind-data', String(FIRST_INPUT_DESCRIPTOR + 1), '/etc/group'],
    ...['--proc', '/proc', '--dev', '/dev'],
  ];
  return {
    name: 'bubblewrap',
    isolates: true,
    run: (given) =>
      withForwards(given, (command) =>
        supervise(
          { ...command, cwd: '/', argv: [executable, ...fixed, ...viewOf(command), '--', ...command.argv] },
          accountFiles(user, user, command.env.HOME),
        ),
      ),
  };
}

function systemMount(path: string): string[] {
  return lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
}

function viewOf(command: SandboxCommand): string[] {
  return [
    ...(command.network ? ['--share-net'] : []),
    ...prepareMounts(command).flatMap(({ source, target, writable }) => [
      writable ? '--bind' : '--ro-bind-try',
      source,
      target,
    ]),
    // The root is a memory file system, which the memory limit would not count.
    ...['--remount-ro', '/', '--chdir', command.cwd],
  ];
}
