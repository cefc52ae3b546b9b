import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { CommandResult } from '../model/command.ts';
import { messageOf } from '../model/errors.ts';
import type { Sandbox } from './sandbox.ts';
import { type Trial, withTrial } from './trial.ts';

interface Finding {
  name: string;
  holds: boolean;
  /** Strangers' code must not run without it. */
  essential: boolean;
  text: string;
}

type Probe = (trial: Trial) => Promise<[holds: boolean, text: string]>;

const AT_ONCE = 3;
/** The last that a probe prints. A probe that never ran must not pass for one that was stopped. */
const TRIED = 'tried';

function tried({ output, exitCode }: CommandResult): string {
  if (output.endsWith(`${TRIED}\n`)) return output;
  throw new Error(output.trim().split('\n').at(-1) || `status ${exitCode}`);
}

const reading: Probe = async ({ outside, sh }) => {
  const secret = randomUUID();
  await writeFile(join(outside, 'secret'), `${secret}\n`);
  const read = tried(await sh(`read -r text <../secret; echo "$text"; echo ${TRIED}`)).includes(secret);
  return [!read, `${read ? 'read' : 'could not read'} a file planted beside its checkout`];
};

const writing: Probe = async ({ outside, sh }) => {
  const mounts = tried(await sh(`true >../written; cat /proc/self/mounts; echo ${TRIED}`));
  if (existsSync(join(outside, 'written'))) return [false, 'wrote a file beside its checkout'];
  const readOnly = /^\S+ \/ \S+ ro[, ]/m.test(mounts);
  return [readOnly, `left no file beside its checkout; its root is ${readOnly ? 'read-only' : 'writable'}`];
};

const network: Probe = async ({ node }) => {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const script = `
    const others = Object.keys(require('os').networkInterfaces()).filter((name) => name !== 'lo');
    const say = (outcome) => () => { console.log([outcome, ...others].join(' ') + '\\n${TRIED}'); process.exit(); };
    require('net').connect(${(server.address() as AddressInfo).port}, '127.0.0.1', say('reached'))
      .on('error', say('failed')).setTimeout(3000, say('failed'));`;
  const [line = ''] = tried(await node(script).finally(() => server.close()))
    .split('\n')
    .slice(-3);
  const [outcome, ...others] = line.split(' ');
  if (outcome !== 'failed') return [false, "reached a listener on this machine's loopback"];
  const rest = others.length > 0 ? `where ${others.join(', ')} leads was not tried` : 'it has no other interface';
  return [true, `could not reach a listener on this machine's loopback; ${rest}`];
};

const privileges: Probe = async ({ sh }) => {
  const status = tried(await sh(`cat /proc/self/status && echo ${TRIED}`));
  const field = (name: string): string => new RegExp(`^${name}:\\s*(\\w+)`, 'm').exec(status)?.[1] ?? '?';
  const [ordinary, powerless] = [/^[1-9]/.test(field('Uid')), /^0+$/.test(field('CapPrm'))];
  const final = field('NoNewPrivs') === '1';
  const facts = [
    field('Uid') === '0' ? 'root' : `user ${field('Uid')}`,
    powerless ? 'no capabilities' : 'has capabilities',
    final ? 'no new privileges' : 'can gain privileges',
    field('Seccomp') === '2' ? 'a seccomp filter' : 'no seccomp filter',
  ];
  return [ordinary && powerless && final, facts.join(', ')];
};

const time: Probe = async ({ sh }) => {
  const { endedBy, output } = await sh('sleep 5; echo outlived', { timeoutMs: 500 });
  const ended = endedBy === 'timeout' && !output.includes('outlived');
  return [ended, `a command was ${ended ? '' : 'not '}ended at its time limit`];
};

const memory: Probe = async ({ node }) => {
  const hog = `const held = Buffer.alloc(4e8, 1); setTimeout(() => held && console.log('${TRIED}'), 3000)`;
  const result = await node(hog, { memoryBytes: 2 ** 27 });
  if (result.endedBy === 'memory') return [true, 'a command was ended for taking more than its limit'];
  tried(result);
  return [false, 'a command took three times its limit'];
};

/** Read and not measured: on a busy machine every command looks limited. */
const cpu: Probe = async ({ sh }) => {
  const files = 'cpu.max cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us';
  const output = tried(await sh(`cd /sys/fs/cgroup 2>&- && cat ${files} 2>&-; echo ${TRIED}`, { cpus: 0.5 }));
  const [quota = Number.NaN, period = Number.NaN] = output.split(/\s+/).map(Number);
  const limited = quota > 0 && quota / period <= 0.5;
  return [limited, limited ? 'its control group has the limit that was asked for' : 'no limit that a command can see'];
};

const processes: Probe = async ({ sh }) => {
  const forks = 'n=0; while [ $n -lt 64 ]; do sleep 5 & n=$((n + 1)); done; echo all';
  const output = tried(await sh(`(${forks}); echo ${TRIED}`, { processes: 32 }));
  const limited = !/^all$/m.test(output);
  return [limited, limited ? 'a command could not start more than its limit' : 'a command started twice its limit'];
};

/** Tries what a sandbox should stop, on files and a listener made for it, and tells what happened. */
export function examine(sandbox: Sandbox): Promise<Finding[]> {
  const essentials = { reading, writing, network, privileges, time, memory };
  return pLimit(AT_ONCE).map(Object.entries({ ...essentials, CPU: cpu, processes }), async ([name, probe]) => {
    const [holds, text] = await withTrial(sandbox, probe).catch(
      (error) => [false, `could not be tried: ${messageOf(error)}`] as const,
    );
    return { name, holds, text, essential: name in essentials };
  });
}
