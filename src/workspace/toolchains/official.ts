import { createHash } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import type { Environment, NodeSource } from './toolchain.ts';

const MIRROR_VARIABLES = [
  'DROVER_NODE_MIRROR',
  'NVM_NODEJS_ORG_MIRROR',
  'FNM_NODE_DIST_MIRROR',
  'MISE_NODE_MIRROR_URL',
  'N_NODE_MIRROR',
  'NODEJS_ORG_MIRROR',
];
const releases = z.array(z.object({ version: z.string() }));

/** The Node project's own builds, from the user's mirror where one is set. */
export function officialDistribution(env: Environment, signal?: AbortSignal): NodeSource {
  const mirror = MIRROR_VARIABLES.map((name) => env[name]).find(Boolean) ?? 'https://nodejs.org/dist';

  const get = async (path: string, timeoutMs: number): Promise<Response> => {
    if (!URL.canParse(mirror)) throw new Error('the mirror is not a URL');
    const url = new URL(`${mirror.replace(/\/+$/, '')}/${path}`);
    const login = url.username && `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
    url.username = '';
    url.password = '';
    const response = await fetch(url, {
      headers: login ? { authorization: `Basic ${Buffer.from(login).toString('base64')}` } : {},
      signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
    });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return response;
  };

  return {
    name: 'official',
    async versions() {
      const index = releases.parse(await (await get('index.json', 20_000)).json());
      return index.map(({ version }) => version.replace(/^v/, ''));
    },
    async install(version, home) {
      const file = `node-v${version}-${process.platform}-${architecture()}.tar.gz`;
      const sums = await (await get(`v${version}/SHASUMS256.txt`, 20_000)).text();
      const expected = sums
        .split('\n')
        .map((line) => line.trim().split(/\s+/))
        .find(([, name]) => name === file)?.[0];
      if (!expected) throw new Error(`SHASUMS256.txt does not list ${file}`);

      const archive = join(dirname(home), file);
      const actual = await save(await get(`v${version}/${file}`, 900_000), archive);
      if (actual !== expected) throw new Error(`${file} does not match its hash in SHASUMS256.txt`);
      await mkdir(home);
      await execa('tar', ['-xzf', archive, '-C', home, '--strip-components=1', '--no-same-owner'], {
        cancelSignal: signal,
      });
      await rm(archive);
    },
  };
}

/** Streams the body to a file and returns its SHA-256. */
async function save(response: Response, file: string): Promise<string> {
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await writeFile(file, hashed());
  return hash.digest('hex');
}

function architecture(): string {
  if (process.arch === 'arm') return 'armv7l';
  return process.arch === 'ppc64' && process.platform === 'linux' ? 'ppc64le' : process.arch;
}
