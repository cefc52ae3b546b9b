import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { keepsTheContract } from '../contract.ts';
import { agentAt, memoryLeash, serverFor, TASK } from '../fixture.ts';

keepsTheContract('anthropic/claude-haiku-4-5');
keepsTheContract('openai/gpt-5');
keepsTheContract('openai-compatible/small');

const readsTwice = ({ turn }: { turn: number }) =>
  turn < 2 ? { calls: [{ name: 'read', input: { path: 'index.js' } }] } : { text: 'Done.' };

describe('on the wire', () => {
  test('Anthropic is asked to cache the instructions and the newest message, and nothing else', async (t) => {
    const server = await serverFor(t, readsTwice);
    await (await agentAt(server.url, { model: 'anthropic/claude-haiku-4-5' })).run(TASK, memoryLeash());
    expect(server.requests).toHaveLength(3);
    for (const { body } of server.requests) {
      expect(body.system[0].cache_control).toEqual({ type: 'ephemeral' });
      expect(body.messages.at(-1).content.at(-1).cache_control).toEqual({ type: 'ephemeral' });
      expect(JSON.stringify(body).match(/cache_control/g)).toHaveLength(2);
    }
  });

  test('OpenAI stores nothing, and gets one cache key for one kind of task', async (t) => {
    const server = await serverFor(t, () => ({ text: 'Done.' }));
    const agent = await agentAt(server.url, { model: 'openai/gpt-5', maxOutputTokens: 100 });
    for (const task of [TASK, { ...TASK, prompt: 'Another.' }, { ...TASK, instructions: 'Judge.' }]) {
      await agent.run(task, memoryLeash());
    }
    const [first, alike, other] = server.requests.map(({ body }) => body);
    expect(first).toMatchObject({ store: false, max_output_tokens: 100, prompt_cache_key: alike.prompt_cache_key });
    expect(other.prompt_cache_key).not.toBe(first.prompt_cache_key);
  });

  test('signed reasoning goes back to Anthropic, and a call whose id is taken gets another', async (t) => {
    const events = [
      { type: 'message_start', message: { usage: { input_tokens: 5 } } },
      { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'thinking_delta', thinking: 'Hm.' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: 'signed' } },
      { type: 'content_block_stop', index: 0 },
      { type: 'content_block_start', index: 1, content_block: { type: 'tool_use', id: 'same', name: 'read' } },
      { type: 'content_block_stop', index: 1 },
      { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage: { output_tokens: 5 } },
      { type: 'message_stop' },
    ];
    const bodies: { messages: { content: object[] }[] }[] = [];
    const server = createServer(async (request, response) => {
      bodies.push(JSON.parse(Buffer.concat(await request.toArray()).toString()));
      if (bodies.length === 3) response.writeHead(413).end();
      else response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    t.onTestFinished(() => server.close().closeAllConnections());
    const { port } = server.address() as { port: number };
    await (await agentAt(`http://127.0.0.1:${port}`, { model: 'anthropic/claude-haiku-4-5' })).run(TASK, memoryLeash());
    const thought = { type: 'thinking', thinking: 'Hm.', signature: 'signed' };
    expect(bodies[2]?.messages[1]?.content).toMatchObject([thought, { id: 'same' }]);
    expect(bodies[2]?.messages[3]?.content).toMatchObject([thought, { id: 'drover_1' }]);
  });
});

test('a server that ignores the output limit is cut off, and not asked again', async (t) => {
  const server = await serverFor(t, () => ({ text: 'la '.repeat(300_000) }));
  const agent = await agentAt(server.url, { model: 'openai-compatible/small', maxOutputTokens: 16 });
  const leash = memoryLeash();
  expect((await agent.run(TASK, leash)).unfinished).toContain('far past the limit');
  expect(leash.ledger).toMatchObject([{ settled: [{ charge: { assumed: true, outputTokens: 16 } }] }]);
});
