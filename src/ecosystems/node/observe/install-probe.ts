import { mkdir, stat, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { shellQuoted } from '../../../model/shell-word.ts';
import { readInside } from '../../reports/untrusted-files.ts';
import { JOURNALS, type ProbeSettings, SETTINGS_VARIABLE, SHIMS, V8_DUMPS } from '../probe/protocol.ts';

interface Site {
  checkout: string;
  cwd: string;
  reportDir: string;
  nodeVersion: string;
  coverage: boolean;
}

interface InstalledProbe {
  env: Record<string, string>;
  path: string[];
  probe: string;
  /** By the file system's clock, which is coarser than the process's. */
  installedAtMs: number;
}

export async function installProbe({ checkout, cwd, reportDir, nodeVersion, coverage }: Site): Promise<InstalledProbe> {
  const packageRoot = dirname(createRequire(import.meta.url).resolve('drover/package.json'));
  const probe = join(packageRoot, 'dist', 'probe', 'probe.cjs');
  // Node would refuse to start, and every repository's tests would be blamed.
  await stat(probe);

  const plain = !/[\s"\\]/.test(probe);
  const option = `--require ${plain ? probe : `"${probe.replace(/["\\]/g, '\\$&')}"`}`;
  const shim = join(reportDir, SHIMS, 'node');
  await Promise.all([JOURNALS, SHIMS].map((folder) => mkdir(join(reportDir, folder), { recursive: true })));
  await writeFile(shim, shimScript(reportDir, option), { mode: 0o755 });

  const env: Record<string, string> = {};
  const major = Number(/\d+/.exec(nodeVersion)?.[0]);
  // NODE_OPTIONS came with Node 8, and learned quotes in 12.
  if (!(major < (plain ? 8 : 12))) {
    const settings: ProbeSettings = { checkout, reportDir, option, coverage };
    env.NODE_OPTIONS = option;
    env[SETTINGS_VARIABLE] = JSON.stringify(settings);
  }
  const atRisk = await mayDropProbe(checkout, cwd);
  if (atRisk && coverage) env.NODE_V8_COVERAGE = join(reportDir, V8_DUMPS);
  const path = atRisk && env.NODE_OPTIONS && !reportDir.includes(':') ? [dirname(shim)] : [];
  return { env, path, probe, installedAtMs: (await stat(shim)).mtimeMs };
}

async function mayDropProbe(checkout: string, cwd: string): Promise<boolean> {
  const manifest = await readInside(checkout, join(relative(checkout, cwd), 'package.json'), 1_000_000);
  return manifest?.includes('NODE_OPTIONS') ?? false;
}

/** Stands in for `node` in a script that sets NODE_OPTIONS. It puts the probe back, and takes itself off the PATH. */
function shimScript(reportDir: string, option: string): string {
  return `#!/bin/sh
drover_option=${shellQuoted(option)}
drover_shims=${shellQuoted(`:${join(reportDir, SHIMS)}:`)}
case "$NODE_OPTIONS" in *"$drover_option"*) ;; *) export NODE_OPTIONS="$drover_option $NODE_OPTIONS" ;; esac
[ "$NODE_V8_COVERAGE" != ${shellQuoted(join(reportDir, V8_DUMPS))} ] || unset NODE_V8_COVERAGE
PATH=":$PATH:"
while :; do
  case "$PATH" in *"$drover_shims"*) PATH="\${PATH%%"$drover_shims"*}:\${PATH#*"$drover_shims"}" ;; *) break ;; esac
done
PATH="\${PATH#:}"
PATH="\${PATH%:}"
exec node "$@"
`;
}
