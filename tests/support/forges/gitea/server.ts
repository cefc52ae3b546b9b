import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chown, copyFile, link, mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { condaProgram } from '../../conda-program.ts';
import { serve } from '../../registry.ts';
import { settings } from './settings.ts';

export const PASSWORD = 'only-for-tests';

export interface GiteaServer {
  url: string;
  folder: string;
  /** As after a crash. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** Its input closes however the test process ends, and then it kills the server and removes the folder, unless `keep` is there. */
const KEEPER = `
exec 3<&0
{
  [ -e gitea.db ] || {
    "$1" migrate &&
    "$1" admin user create --admin --username boss --email boss@example.com --password ${PASSWORD}
  } &&
  exec "$1" web
} 3<&- &
server=$!
{ read -r _ <&3; kill -9 $server; } >/dev/null 2>&1 &
reader=$!
wait $server
kill $reader
[ -e keep ] && exec rm keep
cd / && { rm -rf "$2" || { sleep 2; rm -rf "$2"; }; }`;

/** A server with one administrator, `boss`. */
export async function startServer(rootUrl?: string): Promise<GiteaServer> {
  const installed = await realpath(await condaProgram('gitea', 'gitea=1.25'));
  const owner = await unprivilegedUser();
  const folder = await mkdtemp(join(tmpdir(), 'drover-gitea-'));
  // `nobody` may be unable to reach the place where it is installed.
  const program = join(folder, 'gitea');
  await link(installed, program).catch(() => copyFile(installed, program));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const ini = join(folder, 'conf', 'app.ini');
  await mkdir(join(folder, 'conf'));
  await writeFile(ini, settings(folder, port, rootUrl ?? url));
  if (owner) for (const path of [folder, join(folder, 'conf'), ini]) await chown(path, owner.uid, owner.gid);

  const env = {
    ...{ PATH: process.env.PATH, HOME: folder, USER: 'git', GITEA_WORK_DIR: folder, GITEA_CUSTOM: folder },
    // Every push starts Gitea again for each hook, and collecting garbage is nearly half of such a start.
    ...{ GOGC: '800', GOMEMLIMIT: '512MiB' },
  };
  async function start(): Promise<() => Promise<void>> {
    const keeper = spawn('sh', ['-c', KEEPER, 'sh', program, folder], { ...owner, cwd: folder, env, detached: true });
    const ended = once(keeper, 'exit');
    let log = '';
    for (const output of [keeper.stdout, keeper.stderr]) output.on('data', (text) => (log = (log + text).slice(-4000)));
    const end = async (): Promise<void> => {
      keeper.stdin.destroy();
      await ended;
    };
    for (const deadline = Date.now() + 120_000; !(await answers(url)); await sleep(50)) {
      if (keeper.exitCode === null && Date.now() < deadline) continue;
      await end();
      throw new Error(`Gitea did not start:\n${log}`);
    }
    return end;
  }
  let end = await start();
  return {
    ...{ url, folder, stop: () => end() },
    async restart() {
      await writeFile(join(folder, 'keep'), '');
      await end();
      end = await start();
    },
  };
}

function answers(url: string): Promise<boolean> {
  return fetch(`${url}/api/v1/version`).then(
    (reply) => reply.ok,
    () => false,
  );
}

async function freePort(): Promise<number> {
  const server = await serve((_, response) => response.end());
  server.close();
  return Number(new URL(server.url).port);
}

/** Gitea refuses to run as root. */
async function unprivilegedUser(): Promise<{ uid: number; gid: number } | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const id = async (flag: string): Promise<number> => Number((await execa('id', [flag, 'nobody'])).stdout);
  return { uid: await id('-u'), gid: await id('-g') };
}
