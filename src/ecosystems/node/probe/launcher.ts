import { ChildProcess } from 'node:child_process';
import path from 'node:path';
import { intercept } from './intercept.ts';
import { type ProbeSettings, SHIMS, V8_DUMPS } from './protocol.ts';

interface SpawnOptions {
  args: string[];
  envPairs: string[];
}

const MAY_SET_OPTIONS = /NODE_OPTIONS|\.sh\b|\bmake\b/;

/** Keeps the probe in the commands that a package manager starts, even where they set their own NODE_OPTIONS. */
export function followLaunches({ option, reportDir }: ProbeSettings): void {
  // The probe reaches the children, so Node's far costlier dumps are not needed.
  if (process.env.NODE_V8_COVERAGE === path.join(reportDir, V8_DUMPS)) delete process.env.NODE_V8_COVERAGE;

  intercept(ChildProcess.prototype, 'spawn', {
    before(_, [options]) {
      const { args, envPairs } = options as SpawnOptions;
      update(envPairs, 'NODE_OPTIONS', (value) => (value.includes(option) ? value : `${option} ${value}`.trim()));
      const shims = path.join(reportDir, SHIMS);
      if (MAY_SET_OPTIONS.test(args.join(' ')) && !shims.includes(':')) {
        update(envPairs, 'PATH', (value) => `${shims}:${value}`);
      }
    },
  });
}

function update(pairs: string[], name: string, change: (value: string) => string): void {
  const index = pairs.findIndex((pair) => pair.startsWith(`${name}=`));
  const value = pairs[index]?.slice(name.length + 1) ?? '';
  pairs[index < 0 ? pairs.length : index] = `${name}=${change(value)}`;
}
