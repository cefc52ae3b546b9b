import { expect, type TestContext, test } from 'vitest';
import type { Model } from '../metered/model.ts';
import type { Outgoing } from '../metered/post.ts';
import { openGateway } from './gateway.ts';

const MESSAGE = { model: 'claude-dear-1', stream: true, max_tokens: 64_000 };

async function gatewayFor(t: TestContext, id: string) {
  const forwarded: Outgoing[] = [];
  const model = { id, maxOutputTokens: 500, endpoint: { url: 'http://127.0.0.1/v1', key: 'real' } } as Model;
  const gateway = await openGateway(model, async (request) => `reply ${forwarded.push(request)}`);
  t.onTestFinished(gateway.close);
  const send = (body: object, path = '/v1/messages', token = gateway.token): Promise<Response> =>
    fetch(gateway.url + path, {
      method: 'POST',
      headers: { 'x-api-key': token, 'anthropic-beta': 'some', cookie: 'crumb' },
      body: JSON.stringify(body),
    });
  return { forwarded, send };
}

test("a message goes on with the real key, and with the spec's model and limit", async (t) => {
  const { forwarded, send } = await gatewayFor(t, 'claude-cheap-1');
  expect(await (await send({ ...MESSAGE, thinking: { budget_tokens: 1024 } })).text()).toBe('reply 1');
  expect(forwarded[0]?.headers).toMatchObject({ 'x-api-key': 'real', 'anthropic-beta': 'some' });
  expect(forwarded[0]?.headers).not.toHaveProperty('cookie');
  expect(JSON.parse(forwarded[0]?.body ?? '')).toEqual({ model: 'claude-cheap-1', stream: true, max_tokens: 500 });
});

test('an alias is left for Claude Code to resolve', async (t) => {
  const { forwarded, send } = await gatewayFor(t, 'sonnet');
  await (await send(MESSAGE)).text();
  expect(JSON.parse(forwarded[0]?.body ?? '').model).toBe(MESSAGE.model);
});

test('nothing else passes', async (t) => {
  const { forwarded, send } = await gatewayFor(t, 'claude-cheap-1');
  const responses = await Promise.all([
    send(MESSAGE, '/v1/messages', 'wrong'),
    send(MESSAGE, '/v1/messages/batches'),
    send({ ...MESSAGE, tools: [{ type: 'web_search_20250305' }] }),
    send({ ...MESSAGE, speed: 'fast' }),
    send({ ...MESSAGE, stream: false }),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([401, 404, 400, 400, 400]);
  expect(forwarded).toEqual([]);
});
