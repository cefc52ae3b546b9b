import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';

export interface Fleet {
  /** Holds one repository in each folder. */
  dir: string;
  from: string;
  to: string;
}

/** Their tests pass steadily on both Nodes, so each row goes the whole way. They use tape, tap and Mocha. */
const PUBLISHED = [
  ...['split2@3.2.2', 'fast-safe-stringify@2.1.1', 'minimist@1.2.5'],
  ...['concat-map@0.0.1', 'deep-equal@1.0.1', 'buffer-equal-constant-time@1.0.1'],
];

const TRIVIAL = {
  'package.json': '{ "name": "trivial", "scripts": { "test": "node test.js" } }\n',
  'index.js': 'exports.add = (a, b) => a + b;\n',
  'test.js': "require('assert').equal(require('./index').add(1, 2), 3);\n",
};

export async function publishedFleet(dir: string): Promise<Fleet> {
  for (const [index, spec] of PUBLISHED.entries()) {
    const cwd = join(dir, `${index}-${spec.replace('@', '-')}`);
    await mkdir(cwd, { recursive: true });
    const { stdout: archive } = await execa({ cwd })`npm pack --silent ${spec}`;
    await execa({ cwd })`tar --extract --strip-components=1 --file ${archive}`;
    await rm(join(cwd, archive));
    await commit(cwd, { '.nvmrc': '16\n' });
  }
  return { dir, from: '16', to: '24' };
}

export async function trivialFleet(dir: string, size: number): Promise<Fleet> {
  for (let index = 0; index < size; index++) {
    const cwd = join(dir, `trivial-${index}`);
    await mkdir(cwd, { recursive: true });
    await commit(cwd, { ...TRIVIAL, '.nvmrc': '20\n' });
  }
  return { dir, from: '20', to: '24' };
}

async function commit(cwd: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) await writeFile(join(cwd, name), text);
  const script = 'git init -q -b main && git add -A && git -c user.name=b -c user.email=b@localhost commit -qm Start';
  await execa({ cwd })`sh -c ${script}`;
}
