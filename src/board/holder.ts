import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../model/errors.ts';

/** Names a process so that another on the same machine can tell whether it still lives. */
export function thisProcess(): string {
  return `${process.pid}@${startTime(process.pid)}@${machine()}`;
}

/** `false` for a process on another machine, whose leases must run out instead. */
export function isDead(holder: string): boolean {
  const [pid, started, ...place] = holder.split('@');
  return place.join('@') === machine() && startTime(Number(pid)) !== started;
}

/** Whether `isDead` cannot know. */
export const isElsewhere = (holder: string): boolean => holder.split('@').slice(2).join('@') !== machine();

/** Containers can share a host name and a board, and still number their processes apart. */
function machine(): string {
  const namespace = existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid').replace(/\D/g, '') : '';
  return `${hostname()}.${namespace}`;
}

/** Tells a process from a later one with the same number. Undefined once it has ended. */
function startTime(pid: number): string | undefined {
  try {
    if (!existsSync('/proc/self/stat')) return process.kill(pid, 0) && '0';
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? undefined : fields[18];
  } catch (error) {
    return codeOf(error) === 'EPERM' ? '0' : undefined;
  }
}
