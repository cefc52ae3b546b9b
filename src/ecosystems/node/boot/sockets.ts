import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface Listener {
  host: string;
  port: number;
}

const LISTENING = '0A';

/** Processes come and go while they are read. */
function orElse<Value>(read: () => Value, fallback: Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const text = (path: string): string => orElse(() => readFileSync(path, 'latin1'), '');
const list = (path: string): string[] => orElse(() => readdirSync(path), []);

/** The TCP ports that a process or its descendants listen on. Nobody else's, even with no sandbox. */
export function listenersOf(root: number | undefined): Listener[] {
  const processes = list('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({ pid, parent: /^PPid:\s*(\d+)/m.exec(text(`/proc/${pid}/status`))?.[1] }));
  const family = new Set([String(root)]);
  const sockets = new Set<string>();
  for (const member of family) {
    for (const { pid, parent } of processes) if (parent === member) family.add(pid);
    for (const fd of list(`/proc/${member}/fd`))
      sockets.add(orElse(() => readlinkSync(`/proc/${member}/fd/${fd}`), ''));
  }
  const listeners: Listener[] = [];
  for (const line of (text('/proc/net/tcp') + text('/proc/net/tcp6')).split('\n')) {
    const fields = line.trim().split(/\s+/);
    const [address = '', port = ''] = (fields[1] ?? '').split(':');
    if (fields[3] !== LISTENING || !sockets.has(`socket:[${fields[9]}]`)) continue;
    listeners.push({ host: /^0{24}01000000$/.test(address) ? '::1' : '127.0.0.1', port: Number.parseInt(port, 16) });
  }
  return listeners;
}
