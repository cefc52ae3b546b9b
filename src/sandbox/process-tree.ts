import { existsSync, readdirSync, readFileSync } from 'node:fs';

interface ProcessFacts {
  pid: number;
  parent: number;
  session: number;
  cpuTicks: number;
  residentBytes: number;
}

const PAGE_BYTES = 4096;

function readProcess(pid: string): ProcessFacts[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The name may hold spaces and brackets, so fields are counted from its end. Numbers are those of proc(5).
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const field = (number: number): number => Number(fields[number - 3]);
    return [
      {
        pid: Number(pid),
        parent: field(4),
        session: field(6),
        cpuTicks: field(14) + field(15) + field(16) + field(17),
        residentBytes: field(24) * PAGE_BYTES,
      },
    ];
  } catch {
    return []; // It ended after the listing.
  }
}

/** A session leader, its session and all their descendants. Empty on a system without `/proc`. */
export function processTree(leader: number): ProcessFacts[] {
  if (!existsSync('/proc/self/stat')) return [];
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readProcess);
  const tree = new Set(all.filter(({ session }) => session === leader));
  for (const member of tree) {
    for (const other of all) if (other.parent === member.pid) tree.add(other);
  }
  return [...tree];
}
