import { createHash } from 'node:crypto';
import { chmod, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { type NodeToolchains, nodeToolchains } from './index.ts';

const ARCHIVE = `node-v12.22.6-${process.platform}-${process.arch}.tar.gz`;

let root: string;
let server: Server;
let env: Record<string, string>;
let archive: Buffer;
let index: { version: string }[];
let requests: (string | undefined)[];
let downloads: number;
let onDownload: (() => void) | undefined;

async function fakeNode(home: string, version: string): Promise<void> {
  await mkdir(join(root, home, 'bin'), { recursive: true });
  await writeFile(join(root, home, 'bin/node'), `#!/bin/sh\necho v${version}\n`);
  await chmod(join(root, home, 'bin/node'), 0o755);
}

const toolchains = (more: Record<string, string> = {}): NodeToolchains =>
  nodeToolchains({ cacheDir: join(root, 'cache'), env: { ...env, ...more } });

beforeEach(async () => {
  root = await mkdtemp(join(tmpdir(), 'drover-toolchains-'));
  await fakeNode('release', '12.22.6');
  await execa('tar', ['-czf', ARCHIVE, 'release'], { cwd: root });
  archive = await readFile(join(root, ARCHIVE));
  const sums = `${createHash('sha256').update(archive).digest('hex')}  ${ARCHIVE}\n`;
  index = [{ version: 'v12.22.6' }];
  requests = [];
  downloads = 0;
  onDownload = undefined;
  server = createServer(({ url }, response) => {
    requests.push(url);
    if (url === '/index.json') return void response.end(JSON.stringify(index));
    if (url === '/v12.22.6/SHASUMS256.txt') return void response.end(sums);
    downloads++;
    if (onDownload) response.write(archive.subarray(0, 20), onDownload);
    else response.end(archive);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const mirror = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  env = { HOME: root, N_PREFIX: root, DROVER_NODE_SOURCES: 'official', NVM_NODEJS_ORG_MIRROR: mirror };
});

afterEach(async () => {
  server.close().closeAllConnections();
  await rm(root, { recursive: true, force: true });
});

test('every version manager is searched, and the newest that fits wins', async () => {
  await fakeNode('.nvm/versions/node/v12.1.0', '12.1.0');
  await fakeNode('.local/share/fnm/node-versions/v12.2.0/installation', '12.2.0');
  await fakeNode('.volta/tools/image/node/12.3.0', '12.3.0');
  await fakeNode('.local/share/mise/installs/node/14.0.0', '14.0.0');
  await fakeNode('.asdf/installs/nodejs/16.0.0', '16.0.0');
  await fakeNode('n/versions/node/18.0.0', '18.0.0');
  await fakeNode('opt', '20.0.0');
  const found = toolchains({ PATH: join(root, 'opt/bin') });
  expect((await found.installed()).map(({ source }) => source).join()).toBe('PATH,n,asdf,mise,Volta,fnm,nvm');
  expect(await found.resolve('12')).toMatchObject({ version: '12.3.0', source: 'Volta' });
  expect(downloads).toBe(0);
});

test('a folder that holds another Node than its name says is passed over', async () => {
  await fakeNode('.nvm/versions/node/v12.30.0', '20.0.0');
  expect(await toolchains().resolve('12')).toMatchObject({ version: '12.22.6', source: 'official' });
});

test('runs that need the same Node share one download, and a deleted cache is filled again', async () => {
  const nodes = await Promise.all([
    toolchains().resolve('12'),
    toolchains().resolve('12.22'),
    toolchains().resolve('12'),
  ]);
  expect(new Set(nodes.map(({ home }) => home)).size).toBe(1);
  expect(downloads).toBe(1);
  await rm(join(root, 'cache'), { recursive: true });
  await toolchains().resolve('12');
  expect(downloads).toBe(2);
});

test('a release that nobody has falls back to the nearest of its major, and never to another major', async () => {
  await fakeNode('.nvm/versions/node/v12.14.0', '12.14.0');
  expect((await toolchains().resolve('12.13.1')).version).toBe('12.14.0');
  expect((await toolchains().resolve('~12.21')).version).toBe('12.22.6');
  await expect(toolchains().resolve('13.0.1')).rejects.toMatchObject({
    code: 'toolchain-missing',
    message: expect.stringContaining('no installed or downloadable Node 13 was found'),
  });
});

test('a download for an exact pin serves its whole major only when no later release can be had', async () => {
  index.push({ version: 'v12.23.0' });
  await toolchains().resolve('12.22.6');
  await toolchains().resolve('12.22');
  expect(requests).not.toContainEqual(expect.stringContaining('12.23.0'));

  // The mirror lists that release, and has no valid archive of it.
  expect((await toolchains().resolve('12')).version).toBe('12.22.6');
  expect(requests).toContainEqual(expect.stringContaining('12.23.0'));
  expect((await toolchains({ DROVER_NODE_SOURCES: 'none' }).resolve('12')).version).toBe('12.22.6');
});

test('a download that does not match its hash is never used', async () => {
  archive = Buffer.concat([archive, Buffer.alloc(1)]);
  await expect(toolchains().resolve('12')).rejects.toThrow('does not match its hash');
  expect(await toolchains().installed()).toEqual([]);
});

test('a run that is killed while it downloads leaves nothing that the next one trusts or waits for', async () => {
  const script = `
    const { nodeToolchains } = await (await import('jiti')).createJiti('/').import(process.argv[1]);
    await nodeToolchains(JSON.parse(process.argv[2])).resolve('12');`;
  const options = JSON.stringify({ cacheDir: join(root, 'cache'), env });
  const entry = join(import.meta.dirname, 'index.ts');
  const run = execa(process.execPath, ['--input-type=module', '-e', script, entry, options], { reject: false });
  onDownload = () => run.kill('SIGKILL');
  expect((await run).signal).toBe('SIGKILL');

  onDownload = undefined;
  expect(await toolchains().installed()).toEqual([]);
  expect((await toolchains().resolve('12')).version).toBe('12.22.6');
});

test('only sources that answer are listed, and a misspelt one is refused', async () => {
  expect(await toolchains({ DROVER_NODE_SOURCES: 'conda-forge,official' }).sources()).toEqual(['official']);
  expect(await toolchains({ DROVER_NODE_SOURCES: 'none' }).sources()).toEqual([]);
  await expect(toolchains({ DROVER_NODE_SOURCES: 'conda' }).sources()).rejects.toThrow('not a source');
});
