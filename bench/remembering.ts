import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { makeRepository } from '../src/cli/make-repository.ts';
import { type ModelReply, type ModelRequest, modelServer } from '../tests/support/model-server.ts';

export interface Bill {
  merged: number;
  repairs: number;
  judges: number;
  tokens: number;
}

export const REPOSITORIES = 50;
/** Enough that rows with one fault really meet. */
const CONCURRENCY = 8;
const FAULTS = ['sum', 'plus', 'combine', 'join', 'accumulate'];
const FILES = ['index.js', 'src/totals.js', 'lib/billing/cart.js'];
const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));

const migration = (remember: boolean): string => `import { step } from 'drover';
export default {
  name: 'rename',
  gates: { install: false, test: 'node test.js' },
  steps: [step('rename', async (repo) => repo.write('maths.js', (await repo.read('maths.js')).replace(/exports\\.\\w+/, 'exports.total')))],
  repair: { remember: ${remember} },
};`;

/** The faulty line is shared. Its file, its neighbours, its indentation and its line endings are not. */
function service(index: number): Record<string, string> {
  const [fault, file = ''] = [FAULTS[index % FAULTS.length], FILES[index % FILES.length]];
  const lines = [
    `const maths = require('${'../'.repeat(file.split('/').length - 1) || './'}maths');`,
    `exports.service${index} = function (a, b) {`,
    `${index % 2 ? '\t' : '  '}return maths.${fault}(a, b);`,
    '};\n',
  ];
  return {
    '.nvmrc': `${process.versions.node}\n`,
    'maths.js': `exports.${fault} = (a, b) => a + b;\n`,
    [file]: lines.join(index % 7 ? '\n' : '\r\n'),
    'test.js': `require('node:test')('adds', () => require('node:assert').equal(require('./${file}').service${index}(40, 2), 42));\n`,
  };
}

/** Reads the file, edits it, runs the test and stops. */
function scriptedModel({ prompt, turn, tools }: ModelRequest): ModelReply {
  if (tools.length === 0) return { text: '{"reason": "It calls the new name.", "verdict": "pass"}' };
  const [, old, path] = /(maths\.\w+) is not a function.*?\(([\w/]+\.js):/s.exec(prompt) ?? [];
  const call = [
    { name: 'read', input: { path } },
    { name: 'edit', input: { path, old, new: 'maths.total' } },
    { name: 'run', input: { command: 'node test.js' } },
  ][turn];
  return call ? { calls: [call] } : { text: 'It calls the new name now.' };
}

export async function repairFleet(dir: string, remember: boolean): Promise<Bill> {
  const cwd = await mkdtemp(`${dir}-`);
  const paths: string[] = [];
  // Neighbours share a fault, so that they are in flight together.
  for (const fault of FAULTS.keys()) {
    for (let index = fault; index < REPOSITORIES; index += FAULTS.length) {
      paths.push(await makeRepository(join(cwd, `service-${index}`), service(index)));
    }
  }
  await writeFile(join(cwd, 'rename.ts'), migration(remember));
  const server = await modelServer(scriptedModel);
  const own = { PATH: process.env.PATH, HOME: cwd, ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: server.url };
  const drover = (...args: string[]) => execa(process.execPath, [CLI, ...args], { cwd, env: own, extendEnv: false });
  const flags = ['--auto-merge', '--max-risk', '3', '--concurrency', String(CONCURRENCY)];
  await drover('run', 'rename.ts', '--agent', 'anthropic/claude-haiku-4-5', ...flags, ...paths).finally(server.close);

  const { rows } = JSON.parse((await drover('status', '--json')).stdout);
  const [{ steps, inputTokens, outputTokens }] = JSON.parse((await drover('spend', '--json')).stdout).migrations;
  const runsOf = (wanted: string): number => steps.find(({ role }: { role: string }) => role === wanted)?.runs ?? 0;
  const merged = rows.filter(({ status }: { status: string }) => status === 'merged').length;
  return { merged, repairs: runsOf('repair'), judges: runsOf('judge'), tokens: inputTokens + outputTokens };
}
