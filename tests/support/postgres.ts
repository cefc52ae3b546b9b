import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { chown, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

export interface Postgres {
  /** Settings for `pg`. The host is the folder that holds the socket. */
  connection: { host: string; port: number; user: string; database: string };
  /** The URL of an empty database. */
  newDatabase(): Promise<string>;
  restart(downMs?: number): Promise<void>;
  stop(): Promise<void>;
}

const run = promisify(execFile);
const DEBIAN_VERSIONS = '/usr/lib/postgresql';
/** It only names the socket: the server listens on no network. */
const PORT = 5432;
const USER = 'drover';

/** Starts a throw-away server from the installed binaries. */
export async function startPostgres(): Promise<Postgres> {
  const bin = findBinaries();
  const owner = await unprivilegedUser();
  const folder = await mkdtemp(join(tmpdir(), 'drover-pg-'));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    if (owner) await chown(folder, owner.uid, owner.gid);
    const options = { ...owner, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
    const data = join(folder, 'data');
    await run(join(bin, 'initdb'), ['-D', data, '-U', USER, '-A', 'trust', '-E', 'UTF8', '--no-sync'], options);
    const settings = ['listen_addresses=', 'fsync=off', `port=${PORT}`].flatMap((setting) => ['-c', setting]);
    async function start(): Promise<(signal: NodeJS.Signals) => Promise<unknown>> {
      const server = spawn(join(bin, 'postgres'), ['-D', data, '-k', folder, ...settings], options);
      const ended = once(server, 'close');
      await new Promise<void>((resolve, reject) => {
        let log = '';
        server.stderr.on('data', (chunk) => {
          log = `${log}${chunk}`.slice(-10_000);
          if (log.includes('ready to accept connections')) resolve();
        });
        ended.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
      });
      return (signal) => (server.kill(signal) ? ended : Promise.resolve());
    }
    let end = await start();
    const connection = { host: folder, port: PORT, user: USER, database: 'postgres' };
    return {
      connection,
      async newDatabase() {
        const name = `board_${randomBytes(6).toString('hex')}`;
        const client = new pg.Client({ ...connection, ssl: false });
        await client.connect();
        await client.query(`create database ${name}`).finally(() => client.end());
        return `postgres://${USER}@localhost/${name}?host=${folder}`;
      },
      async restart(downMs = 0) {
        // As in a crash: it writes no checkpoint, and recovers from its log.
        await end('SIGQUIT');
        await sleep(downMs);
        end = await start();
      },
      async stop() {
        await end('SIGINT');
        await remove();
      },
    };
  } catch (error) {
    await remove();
    throw error;
  }
}

function findBinaries(): string {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter).filter(Boolean),
    ...versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_VERSIONS, version, 'bin')),
  ];
  const found = folders.find((folder) => ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))));
  if (found) return found;
  throw new Error(
    `The board's tests need PostgreSQL, and no initdb and postgres were found on PATH or in ${DEBIAN_VERSIONS}/*/bin. ` +
      'Install it, for example with: apt-get install postgresql',
  );
}

/** PostgreSQL refuses to run as root. */
async function unprivilegedUser(): Promise<{ uid: number; gid: number } | undefined> {
  if (process.getuid?.() !== 0) return undefined;
  const idsOf = async (name: string): Promise<{ uid: number; gid: number }> => ({
    uid: Number((await run('id', ['-u', name])).stdout),
    gid: Number((await run('id', ['-g', name])).stdout),
  });
  return idsOf('postgres').catch(() => idsOf('nobody'));
}
