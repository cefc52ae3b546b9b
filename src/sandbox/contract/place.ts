import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { CommandResult } from '../../model/command.ts';
import type { Limits, Sandbox, SandboxCommand } from '../sandbox.ts';

const LIMITS: Limits = { timeoutMs: 30_000, idleMs: 30_000, outputBytes: 8_000_000, memoryBytes: 2 ** 31 };

export type Overrides = Partial<Omit<SandboxCommand, 'limits'>> & { limits?: Partial<Limits> };

/** One checkout, laid out as a workspace does it. */
export interface Place {
  /** Holds the others, and is not itself shown. */
  root: string;
  cwd: string;
  /** Writable, with `tmp` in it. */
  scratch: string;
  tmp: string;
  /** Read-only. */
  shared: string;
  run(argv: SandboxCommand['argv'], overrides?: Overrides): Promise<CommandResult>;
  sh(script: string, overrides?: Overrides): Promise<CommandResult>;
  node(script: string, overrides?: Overrides): Promise<CommandResult>;
}

export function placeIn(sandbox: Sandbox): Place {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'drover $(a,b:"c") ')));
  const [cwd, scratch, shared] = [join(root, 'checkout'), join(root, 'scratch'), join(root, 'shared')];
  const tmp = join(scratch, 'tmp');
  for (const folder of [cwd, tmp, shared]) mkdirSync(folder, { recursive: true });
  onTestFinished(async () => {
    await sandbox.release?.(tmp);
    rmSync(root, { recursive: true });
  });
  const run: Place['run'] = (argv, overrides = {}) =>
    sandbox.run({
      ...{ argv, cwd, tmp, env: { PATH: '/usr/bin:/bin' }, network: false },
      ...{ writable: [cwd, scratch], readOnly: [shared, process.execPath] },
      ...overrides,
      limits: { ...LIMITS, ...overrides.limits },
    });
  return {
    ...{ root, cwd, scratch, tmp, shared, run },
    sh: (script, overrides) => run(['sh', '-c', script], overrides),
    node: (script, overrides) => run([process.execPath, '-e', script], overrides),
  };
}

interface Listener {
  port: number;
  calls(): number;
  /** A Node script that prints the listener's greeting, or the code of its error. */
  call: string;
}

export async function listener(host = '127.0.0.1'): Promise<Listener> {
  let calls = 0;
  const server = createServer((socket) => {
    calls += 1;
    socket.on('error', () => {}).end('hello');
  }).listen(0, host);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const call = `
    const fail = (code) => { console.log(code); process.exit(1); };
    require('net').connect(${port}, '${host}').setTimeout(3000, () => fail('ETIMEDOUT'))
      .on('error', ({ code }) => fail(code)).pipe(process.stdout);`;
  return { port, call, calls: () => calls };
}
