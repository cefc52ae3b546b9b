import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { programsOnPath } from '../../../workspace/toolchains/installed.ts';
import type { Environment } from '../../../workspace/toolchains/toolchain.ts';
import { compareVersions } from '../syntax/version.ts';

interface Candidate {
  program: string;
  /** What its path says, such as `3.12`. It spares running those that cannot fit. */
  series?: string;
}

/** The user's default first, and then the newest. */
export async function installedPythons(env: Environment): Promise<Candidate[]> {
  const found: (Candidate & { version: string })[] = [];
  for (const folder of await shelved(env, 'python')) {
    const [, version, series] = /\/(?:cpython-)?((3\.\d+)\.\d+)(?:-[^/+]*)?$/.exec(folder) ?? [];
    if (version) found.push({ program: join(folder, 'bin/python3'), version, series });
  }
  for (const folder of (env.PATH ?? '').split(delimiter).filter((path) => isAbsolute(path))) {
    for (const name of await readdir(folder).catch(() => [])) {
      const series = /^python(3\.\d+)$/.exec(name)?.[1];
      if (series) found.push({ program: join(folder, name), version: series, series });
    }
  }
  const usual = ['python3', 'python'].flatMap((name) => programsOnPath(name, env)).map((program) => ({ program }));
  const others = found
    .filter(({ program }) => existsSync(program))
    .sort((a, b) => compareVersions(b.version, a.version));
  return [...usual.slice(0, 1), ...others, ...usual.slice(1)];
}

/** The folders, one for each version, in which version managers keep a tool. */
export async function shelved(env: Environment, tool: string): Promise<string[]> {
  const home = env.HOME ?? homedir();
  const data = env.XDG_DATA_HOME ?? join(home, '.local/share');
  const shelves = [
    join(env.MISE_DATA_DIR ?? join(data, 'mise'), 'installs', tool),
    join(env.ASDF_DATA_DIR ?? join(home, '.asdf'), 'installs', tool),
    ...(tool === 'python'
      ? [join(env.PYENV_ROOT ?? join(home, '.pyenv'), 'versions'), env.UV_PYTHON_INSTALL_DIR ?? join(data, 'uv/python')]
      : []),
  ];
  const listed = shelves.map(async (shelf) => (await readdir(shelf).catch(() => [])).map((name) => join(shelf, name)));
  return (await Promise.all(listed)).flat();
}
