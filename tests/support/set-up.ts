import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { nodeToolchains } from '../../src/workspace/toolchains/index.ts';
import { programsOnPath } from '../../src/workspace/toolchains/installed.ts';
import { WARM_CACHE } from './registry.ts';

const onPath = (program: string): boolean => programsOnPath(program, process.env).length > 0;
const mayUseApt = (): boolean => process.getuid?.() === 0 && onPath('apt-get');

/** Each has this name in Debian and in conda-forge alike. */
const PACKAGES = {
  bubblewrap: () => onPath('bwrap'),
  postgresql: () => onPath('initdb') || existsSync('/usr/lib/postgresql'),
};

/** Gets what the tests need on a fresh machine: the sandbox, a PostgreSQL server, Chromium, and Node 20 and 24. */
export default async function setUp(): Promise<void> {
  const prefix = join(WARM_CACHE, 'programs');
  process.env.PATH = [process.env.PATH, join(prefix, 'bin')].join(delimiter);
  const missing = Object.entries(PACKAGES).flatMap(([name, present]) => (present() ? [] : name));
  // conda-forge has no Chromium, so elsewhere the tests of the web app say that it is missing.
  if (!onPath('chromium') && mayUseApt()) missing.push('chromium');
  if (missing.length > 0) await install(missing, prefix);
  const toolchains = nodeToolchains({ cacheDir: WARM_CACHE, env: process.env, onDownload: console.log });
  for (const major of ['20', '24']) {
    // The stories find them on PATH, wherever this user keeps them.
    process.env[`DROVER_TEST_NODE_${major}`] = join((await toolchains.resolve(major)).home, 'bin');
  }
}

async function install(packages: string[], prefix: string): Promise<void> {
  console.log(`Installing ${packages.join(' and ')}`);
  if (mayUseApt()) {
    const apt = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' } });
    await apt`apt-get update`;
    await apt`apt-get install --yes --no-install-recommends ${packages}`;
  } else if (onPath('micromamba')) {
    const verb = existsSync(prefix) ? 'install' : 'create';
    await execa`micromamba ${verb} --yes --prefix ${prefix} --override-channels --channel conda-forge ${packages}`;
  } else {
    throw new Error(`The tests need ${packages.join(' and ')}. Run: sudo apt-get install ${packages.join(' ')}`);
  }
}
