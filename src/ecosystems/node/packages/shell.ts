import { existsSync } from 'node:fs';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuoted } from '../../../model/shell-word.ts';
import { ensureEntry } from '../../../workspace/toolchains/cache-entry.ts';
import type { NodeToolchain } from '../../../workspace/toolchains/toolchain.ts';
import type { Shell } from '../../part.ts';
import type { ManagerName } from './packages.ts';
import { digest, type Program } from './programs.ts';
import type { Tools } from './tools.ts';

/** Set by the site or by the system, so never blanked on behalf of a project's rc file. */
const ALWAYS_SET = new Set(['CI', 'HOME', 'LANG', 'PATH', 'PWD', 'TMPDIR', 'TZ']);

interface ShellParts {
  cacheDir: string;
  scratch: string;
  node: NodeToolchain;
  name: ManagerName;
  tools: Tools;
  /** Variables that the project's rc files name. Older managers refuse to run anything while one is unset. */
  requiredVariables: readonly string[];
}

export async function buildShell({
  cacheDir,
  scratch,
  node,
  name,
  tools,
  requiredVariables,
}: ShellParts): Promise<Shell> {
  const { npm, manager, checkedIn } = tools;
  // Links, as in any installation: nyc and others hand the `npm` that they find on PATH to Node.
  const links = {
    node: join(node.home, 'bin/node'),
    npm: npm.entry,
    npx: join(npm.root, 'bin/npx-cli.js'),
    ...(!checkedIn && { [name]: manager.entry }),
  };
  const bin = await launchers(cacheDir, links, {
    'node-gyp': `own=${shellQuoted(nodeGypOf(npm))}\nexec ${shellQuoted(links.node)} "\${npm_config_node_gyp:-$own}"`,
    ...(checkedIn && { [name]: `exec ${commandOf(manager, node).map(shellQuoted).join(' ')}` }),
  });
  const blanks = requiredVariables.filter((variable) => !ALWAYS_SET.has(variable)).map((variable) => [variable, '']);
  return {
    path: [bin],
    env: {
      ...Object.fromEntries(blanks),
      ...(existsSync(join(node.home, 'include/node/node.h')) && {
        npm_config_nodedir: node.home,
        npm_package_config_node_gyp_nodedir: node.home,
      }),
      // conda builds Node against libuv and OpenSSL from other packages, whose headers are not among Node's own.
      ...(existsSync(join(node.home, 'conda-meta')) && { CPATH: join(node.home, 'include') }),
      npm_config_cache: join(scratch, 'npm-cache'),
      npm_config_globalconfig: join(bin, 'no-global-npmrc'),
      npm_config_offline: 'true',
      npm_config_fetch_retries: '0',
      npm_config_update_notifier: 'false',
      npm_config_audit: 'false',
      npm_config_fund: 'false',
      // Each npm warns about different things, which would make the same script's output differ between Nodes.
      ...(name === 'npm' && { npm_config_loglevel: 'error' }),
    },
    readOnly: [bin, ...foldersOf(node), npm.mount, ...(checkedIn ? [] : [manager.mount])].filter(
      (path, index, all) => all.indexOf(path) === index,
    ),
  };
}

export function commandOf({ entry, native }: Program, node: NodeToolchain): [string, ...string[]] {
  return native ? [entry] : [join(node.home, 'bin/node'), entry];
}

export const nodeGypOf = (npm: Program): string => join(npm.root, 'node_modules/node-gyp/bin/node-gyp.js');

/** Not the whole of `home`: its `etc/npmrc` may hold a token. */
function foldersOf({ home }: NodeToolchain): string[] {
  if (home === '/usr') return [];
  const [brewPrefix = '', keg] = home.split('/Cellar/');
  const roots = keg ? ['Cellar', 'opt', 'lib'].map((folder) => join(brewPrefix, folder)) : [];
  return [...roots, ...['bin/node', 'lib', 'include', 'ssl'].map((path) => join(home, path))].filter(existsSync);
}

/** A folder of only these commands. The toolchain's own `bin` also holds whatever the user installed globally. */
function launchers(cacheDir: string, links: Record<string, string>, scripts: Record<string, string>): Promise<string> {
  return ensureEntry(join(cacheDir, 'bin', digest(JSON.stringify([links, scripts]))), 'node', async (bin) => {
    await mkdir(bin);
    for (const [name, command] of Object.entries(scripts)) {
      await writeFile(join(bin, name), `#!/bin/sh\n${command} "$@"\n`, { mode: 0o755 });
    }
    for (const [name, target] of Object.entries(links)) await symlink(target, join(bin, name));
  });
}
