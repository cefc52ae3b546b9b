import { access, constants, mkdir, statfs } from 'node:fs/promises';
import semver from 'semver';
import { DroverError, messageOf } from '../../model/errors.ts';
import { examine } from '../../sandbox/examine.ts';
import { git } from '../../workspace/git.ts';
import { nodeToolchains } from '../../workspace/toolchains/index.ts';
import { openSandbox } from '../choose-sandbox.ts';
import { openHosts } from '../hosts.ts';
import type { SandboxChoice } from '../options.ts';
import { boardPlace, cacheDir, VERSION, withBoard } from '../settings.ts';
import { columns, counted, oneLine, paint, print } from '../views/text.ts';

interface Check {
  name: string;
  /** Drover can run without it. */
  optional?: boolean;
  look(): Promise<string>;
}

interface Line {
  name: string;
  mark: 'ok' | 'warning' | 'problem';
  text: string;
}

const COLOURS = { ok: 'green', warning: 'yellow', problem: 'red' } as const;
const MIN_GIT = '2.38';
const MIN_FREE_GB = 1;

function checks(): Check[] {
  const hosts = openHosts();
  const toolchains = nodeToolchains({ cacheDir: cacheDir(), env: process.env });
  return [
    { name: 'drover', look: async () => `${VERSION} on Node ${process.versions.node}` },
    {
      name: 'git',
      async look() {
        const version = semver.coerce(await git(['--version']))?.version ?? '0.0.0';
        if (semver.satisfies(version, `>=${MIN_GIT}`)) return version;
        throw new Error(`${version} is too old. Install git ${MIN_GIT} or newer.`);
      },
    },
    {
      name: 'board',
      look: () => withBoard(async (board) => `${boardPlace()}, ${counted((await board.list()).length, 'row')}`),
    },
    {
      name: 'cache',
      async look() {
        await mkdir(cacheDir(), { recursive: true });
        await access(cacheDir(), constants.W_OK);
        const { bavail, bsize } = await statfs(cacheDir());
        const freeGb = (bavail * bsize) / 1e9;
        if (freeGb >= MIN_FREE_GB) return `${cacheDir()}, ${freeGb.toFixed(0)} GB free`;
        throw new Error(`${cacheDir()} has under ${MIN_FREE_GB} GB free. Free some space, or set DROVER_CACHE.`);
      },
    },
    ...hosts.configured.map((kind) => ({
      name: kind,
      look: async () => `${(await hosts.forge(kind, '')).site}, with credentials that were not tried`,
    })),
    {
      name: 'Node installed',
      optional: true,
      look: async () =>
        (await toolchains.installed()).map(({ version, source }) => `${version} (${source})`).join(', ') || 'none',
    },
    {
      name: 'Node downloads',
      optional: true,
      async look() {
        const sources = await toolchains.sources();
        if (sources.length > 0) return sources.join(', ');
        throw new Error(
          'No source answers. Install each Node yourself, install micromamba, or set NVM_NODEJS_ORG_MIRROR.',
        );
      },
    },
  ];
}

function failed(name: string, optional: boolean | undefined, error: unknown): Line {
  const text = [messageOf(error), error instanceof DroverError ? error.next : ''].join(' ');
  return { name, mark: optional ? 'warning' : 'problem', text };
}

async function sandboxLines(choice: SandboxChoice): Promise<Line[]> {
  // A run can go without a sandbox, unless it names one.
  const optional = choice === 'auto' || choice === 'none';
  try {
    const sandbox = await openSandbox(choice === 'auto' ? 'bubblewrap' : choice);
    const findings = await examine(sandbox).finally(() => sandbox.close?.());
    const title = [sandbox.name, sandbox.detail].filter(Boolean).join(': ');
    return [
      { name: 'sandbox', mark: sandbox.isolates ? 'ok' : 'warning', text: title },
      ...findings.map(
        ({ name, holds, essential, text }): Line => ({
          ...{ name: `  ${name}`, text },
          mark: holds ? 'ok' : essential && !optional ? 'problem' : 'warning',
        }),
      ),
    ];
  } catch (error) {
    return [failed('sandbox', optional, error)];
  }
}

export async function doctor({ sandbox }: { sandbox: SandboxChoice }): Promise<void> {
  const looks = checks().map(async ({ name, optional, look }): Promise<Line> => {
    try {
      return { name, mark: 'ok', text: await look() };
    } catch (error) {
      return failed(name, optional, error);
    }
  });
  const lines = (await Promise.all([...looks, sandboxLines(sandbox)])).flat();
  print(...columns(lines.map(({ name, mark, text }) => [paint(COLOURS[mark], mark), name, oneLine(text)])));
  if (lines.some(({ mark }) => mark === 'problem')) process.exitCode = 2;
}
