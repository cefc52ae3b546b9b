import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { type PackageManagers, type Packages, packageManagers } from '../../src/ecosystems/node/packages/index.ts';
import { type Programs, programs } from '../../src/ecosystems/node/packages/programs.ts';
import type { CommandResult } from '../../src/model/command.ts';
import { bubblewrap } from '../../src/sandbox/bubblewrap.ts';
import { openSite, type Site } from '../../src/workspace/site.ts';
import type { NodeToolchain } from '../../src/workspace/toolchains/index.ts';

/** Text and bytes are written as they are, anything else as JSON. */
export type Files = Record<string, string | Uint8Array | object>;

export async function writeFiles(dir: string, files: Files): Promise<void> {
  for (const [file, content] of Object.entries(files)) {
    const raw = typeof content === 'string' || content instanceof Uint8Array;
    await mkdir(dirname(join(dir, file)), { recursive: true });
    await writeFile(join(dir, file), raw ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
}

interface Server {
  url: string;
  close(): void;
}

export async function serve(listener: RequestListener): Promise<Server> {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => server.close().closeAllConnections(),
  };
}

export interface Release {
  name: string;
  version: string;
  dependencies?: Record<string, string>;
  scripts?: Record<string, string>;
  files?: Files;
  published?: string;
}

export interface Registry extends Server {
  requests: { path: string; authorization?: string }[];
  /** How many of the next requests get their connection reset. */
  resets: number;
  publish(release: Release): Promise<void>;
}

/** A registry on loopback, under a path as company mirrors are. With a token, it serves nobody else. */
export async function startRegistry(releases: readonly Release[], token?: string): Promise<Registry> {
  const packed = await Promise.all(releases.map(async (release) => ({ release, tarball: await pack(release) })));
  const pathOf = ({ name, version }: Release): string => `${name}/-/${name.replace(/.*\//, '')}-${version}.tgz`;
  const bodyFor = (path: string): Buffer | string | undefined => {
    const named = packed.filter(({ release }) => release.name === path);
    if (named.length === 0) return packed.find(({ release }) => pathOf(release) === path)?.tarball;
    const versions = named.map(({ release: { files: _, ...release }, tarball }) => {
      const dist = {
        tarball: registry.url + pathOf(release),
        shasum: createHash('sha1').update(tarball).digest('hex'),
        integrity: `sha512-${createHash('sha512').update(tarball).digest('base64')}`,
      };
      return [release.version, { ...release, dist }];
    });
    return JSON.stringify({
      name: path,
      'dist-tags': { latest: named.at(-1)?.release.version },
      versions: Object.fromEntries(versions),
      time: Object.fromEntries(named.map(({ release }) => [release.version, release.published ?? '2020-01-01'])),
    });
  };
  const server = await serve(({ url = '', headers: { authorization }, socket }, response) => {
    const path = decodeURIComponent(url).replace('/mirror/', '');
    registry.requests.push({ path, authorization });
    if (registry.resets > 0) {
      registry.resets--;
      return void socket.resetAndDestroy();
    }
    const body = bodyFor(path);
    if (token && authorization !== `Bearer ${token}`) response.writeHead(401).end('{}');
    else if (!body) response.writeHead(404).end('{}');
    else response.writeHead(200, typeof body === 'string' ? { 'content-type': 'application/json' } : {}).end(body);
  });
  const publish = async (release: Release) => void packed.push({ release, tarball: await pack(release) });
  const registry: Registry = { ...server, publish, url: `${server.url}mirror/`, requests: [], resets: 0 };
  return registry;
}

async function pack({ files, published: _, ...manifest }: Release): Promise<Buffer> {
  const dir = await mkdtemp(join(tmpdir(), 'drover-pack-'));
  const index = `module.exports = '${manifest.version}';`;
  await writeFiles(join(dir, 'package'), { 'package.json': manifest, 'index.js': index, ...files });
  const { stdout } = await execa('tar', ['-czf', '-', 'package'], { cwd: dir, encoding: 'buffer' });
  await rm(dir, { recursive: true });
  return Buffer.from(stdout);
}

export const thisNode: NodeToolchain = {
  version: process.versions.node,
  home: dirname(dirname(process.execPath)),
  source: 'PATH',
};

export const WARM_CACHE = fileURLToPath(new URL('../../node_modules/.cache/drover-tests', import.meta.url));

/** This machine's own settings, through which the real managers are installed once. */
export const realPrograms = (): Programs => programs(WARM_CACHE, process.env);

export interface Checkout {
  site: Site;
  packages: Packages;
  run(command: string): Promise<CommandResult>;
  read(file: string): Promise<string>;
  /** What `git status` would list, apart from installed packages. */
  changes(): Promise<string[]>;
}

export interface User {
  home: string;
  cacheDir: string;
  open(files: Files): Promise<Checkout>;
}

/** A user with these files at home. Their cache, under `root`, starts with the managers and no packages. */
export async function userWith(root: string, homeFiles: Files, env: Record<string, string> = {}): Promise<User> {
  const folder = await mkdtemp(join(root, 'user-'));
  const [home, cacheDir] = [join(folder, 'home'), join(folder, 'cache')];
  await writeFiles(home, homeFiles);
  await mkdir(join(WARM_CACHE, 'managers'), { recursive: true });
  await mkdir(cacheDir);
  await symlink(join(WARM_CACHE, 'managers'), join(cacheDir, 'managers'));
  const managers = packageManagers({ cacheDir, env: { HOME: home, npm_config_prefix: home, ...env } });
  return { home, cacheDir, open: (files: Files) => openCheckout(managers, folder, files) };
}

async function openCheckout(managers: PackageManagers, root: string, files: Files): Promise<Checkout> {
  const folder = await mkdtemp(join(root, 'row '));
  const dir = join(folder, 'repo');
  await mkdir(dir);
  await writeFiles(dir, files);
  await execa('sh', ['-c', 'git init -q && git add -A -f'], { cwd: dir });
  const limits = { timeoutMs: 100_000, idleMs: 60_000, outputBytes: 1e7, memoryBytes: 4e9 };
  const site = await openSite({ dir, scratch: join(folder, 'scratch'), sandbox: bubblewrap({ hidden: [] }), limits });
  const packages = await managers.open(site, thisNode, { trackedFiles: Object.keys(files) });
  return {
    site,
    packages,
    run: (command) => site.run(['sh', '-c', command], packages.shell),
    read: (file) => readFile(join(dir, file), 'utf8'),
    async changes() {
      const installed = ['node_modules', '.yarn', '.pnp.*'].map((pattern) => `--exclude=${pattern}`);
      const { stdout } = await execa('git', ['ls-files', '--modified', '--others', ...installed], { cwd: dir });
      return stdout.split('\n').filter(Boolean).sort();
    },
  };
}
