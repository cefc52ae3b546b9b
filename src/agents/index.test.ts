import { expect, test, vi } from 'vitest';
import type { Agent } from './agent.ts';
import { memoryLeash, serverFor, TASK } from './fixture.ts';
import { openAgents } from './index.ts';
import type { AgentSpec } from './spec.ts';

const open = (specs: AgentSpec[], env: NodeJS.ProcessEnv, warn = (_: string): void => {}): Promise<Agent[]> =>
  openAgents(specs, { env, dir: import.meta.dirname, warn });

test("each provider gets its own key from the given variables, and none from the process's", async (t) => {
  const server = await serverFor(t, () => ({ text: 'Done.' }));
  t.onTestFinished(() => void vi.unstubAllEnvs());
  for (const provider of ['ANTHROPIC', 'OPENAI', 'OPENAI_COMPATIBLE']) {
    vi.stubEnv(`${provider}_API_KEY`, 'of-the-process');
    vi.stubEnv(`${provider}_BASE_URL`, `${server.url}/of-the-process`);
  }
  const agents = await open(
    [
      'anthropic/a',
      { model: 'anthropic/b', baseUrl: `${server.url}/v1/`, keyEnv: 'OTHER_KEY' },
      'openai/c',
      'openai-compatible/owner/d',
    ],
    {
      ANTHROPIC_BASE_URL: server.url,
      ANTHROPIC_API_KEY: 'for-anthropic',
      OTHER_KEY: 'other',
      OPENAI_BASE_URL: `${server.url}/v1`,
      OPENAI_API_KEY: 'for-openai',
    },
  );
  for (const agent of agents) await agent.run(TASK, memoryLeash());
  expect(
    server.requests.map(({ protocol, model, headers }) => [
      protocol,
      model,
      headers['x-api-key'] ?? headers.authorization,
    ]),
  ).toEqual([
    ['anthropic', 'a', 'for-anthropic'],
    ['anthropic', 'b', 'other'],
    ['responses', 'c', 'Bearer for-openai'],
    ['chat', 'owner/d', undefined],
  ]);
});

test.for<[AgentSpec, NodeJS.ProcessEnv, string]>([
  ['anthropic/a', {}, 'model-key-missing'],
  ['claude-code/a', { ANTHROPIC_API_KEY: ' ' }, 'model-key-missing'],
  [{ model: 'openai-compatible/a', baseUrl: 'http://127.0.0.1', keyEnv: 'UNSET' }, {}, 'model-key-missing'],
  ['openai/a', { OPENAI_API_KEY: 'secret\nsecret' }, 'model-key-invalid'],
  ['openai-compatible/a', {}, 'model-url-missing'],
  ['openai-compatible/a', { OPENAI_BASE_URL: 'localhost:8080' }, 'model-url-invalid'],
  ['openai-compatible/a', { OPENAI_BASE_URL: 'http://me:secret@127.0.0.1' }, 'model-url-invalid'],
])('%j with %j cannot be opened', async ([spec, env, code]) => {
  const error = await open([spec], env).catch((thrown) => thrown);
  expect(error).toMatchObject({ code, next: expect.any(String) });
  expect(error.message).not.toContain('secret');
});

test('an unknown price is warned of once', async () => {
  const warn = vi.fn();
  await open(['openai/unheard-of', 'openai/gpt-5', 'openai/unheard-of'], { OPENAI_API_KEY: 'dummy' }, warn);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/openai\/unheard-of.*--price IN,OUT/)]]);
});
