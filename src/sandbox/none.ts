import type { Sandbox } from './sandbox.ts';
import { supervise } from './supervise.ts';

/** A built environment and the limits, with the user's own view of files and the network. */
export function noSandbox(): Sandbox {
  return {
    name: 'none',
    isolates: false,
    run: (command) => supervise({ ...command, env: { ...command.env, TMPDIR: command.tmp } }),
  };
}
