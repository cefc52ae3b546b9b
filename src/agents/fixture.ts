import type { TestContext } from 'vitest';
import { z } from 'zod';
import { type ModelServer, modelServer } from '../../tests/support/model-server.ts';
import type { Charge } from '../model/spend.ts';
import type { Agent, Leash, Task, Tool } from './agent.ts';
import { openAgents } from './index.ts';
import type { ModelSpec } from './spec.ts';

export const KEY = 'sk-dummy-key-of-the-tests';
export const TASK: Task = { instructions: 'Repair the repository.', prompt: 'index.js uses a removed API.' };
/** Headers that keep a test from sitting out the backoff. */
export const AT_ONCE = { 'retry-after-ms': '1' };

interface Entry {
  model: string;
  most: Charge;
  settled: Parameters<Awaited<ReturnType<Leash['reserve']>>['settle']>[0][];
}

interface MemoryLeash extends Leash {
  files: Record<string, string>;
  ledger: Entry[];
  abort(reason: Error): void;
}

const read = z.strictObject({ path: z.string().describe('From the root') });
const write = read.extend({ text: z.string() });
const TOOLS: Tool[] = [
  { name: 'read', description: 'Reads a file.', input: read },
  { name: 'write', description: 'Writes a file.', input: write },
];

export function memoryLeash(overrides: Partial<Leash> = {}): MemoryLeash {
  const controller = new AbortController();
  const files: Record<string, string> = { 'index.js': 'new Buffer(1)' };
  const ledger: Entry[] = [];
  return {
    files,
    ledger,
    tools: TOOLS,
    isolated: true,
    signal: controller.signal,
    abort: (reason) => controller.abort(reason),
    shell: () => Promise.reject(new Error('This leash has no shell')),
    async use(name, input) {
      const given = TOOLS.find((tool) => tool.name === name)?.input.safeParse(input);
      if (!given?.success) return { text: `Wrong call of ${name}: ${JSON.stringify(input)}`, failed: true };
      const { path, text } = given.data as { path: string; text?: string };
      if (text === undefined) return { text: files[path] ?? '', failed: false };
      files[path] = text;
      return { text: 'Written.', failed: false };
    },
    async reserve(model, most) {
      const entry: Entry = { model, most, settled: [] };
      ledger.push(entry);
      return { settle: async (result) => void entry.settled.push(result) };
    },
    ...overrides,
  };
}

export async function serverFor(test: TestContext, script: Parameters<typeof modelServer>[0]): Promise<ModelServer> {
  const server = await modelServer(script);
  test.onTestFinished(() => server.close());
  return server;
}

export async function agentAt(baseUrl: string, spec: ModelSpec): Promise<Agent> {
  const options = { env: { THE_KEY: KEY }, dir: import.meta.dirname, warn: () => {} };
  const [agent] = await openAgents([{ baseUrl, keyEnv: 'THE_KEY', ...spec }], options);
  return agent as Agent;
}
