import { expect, test, vi } from 'vitest';
import type { Failure } from '../../../tests/support/model-server.ts';
import { Throttled } from '../agent.ts';
import { AT_ONCE, agentAt, memoryLeash, serverFor, TASK } from '../fixture.ts';
import { openAgents } from '../index.ts';
import { httpFailure } from './failure.ts';
import { Pace } from './pace.ts';
import { post } from './post.ts';

test('a pause holds for every agent on that endpoint, and for no other', async (t) => {
  const busy = await serverFor(t, () => ({ status: 429, headers: { 'retry-after': '3600' } }));
  const idle = await serverFor(t, () => ({ text: 'Done.' }));
  const [first, second, elsewhere] = await openAgents(
    ['openai-compatible/a', 'openai-compatible/b', { model: 'openai-compatible/a', baseUrl: idle.url }],
    { env: { OPENAI_COMPATIBLE_BASE_URL: busy.url }, dir: '.', warn: () => {} },
  );
  await expect(first?.run(TASK, memoryLeash())).rejects.toBeInstanceOf(Throttled);
  const leash = memoryLeash();
  await expect(second?.run(TASK, leash)).rejects.toBeInstanceOf(Throttled);
  expect(leash.ledger).toEqual([]);
  expect(busy.requests).toHaveLength(1);
  expect(await elsewhere?.run(TASK, memoryLeash())).toEqual({ text: 'Done.' });
});

test('a 429 that persists makes the row wait', async (t) => {
  const server = await serverFor(t, () => ({ status: 429, headers: AT_ONCE }));
  const agent = await agentAt(server.url, { model: 'openai/gpt-5' });
  await expect(agent.run(TASK, memoryLeash())).rejects.toBeInstanceOf(Throttled);
  expect(server.requests).toHaveLength(5);
});

test('requests wait for a pause and for their spacing, until an abort', async (t) => {
  vi.useFakeTimers({ toFake: ['Date'] });
  t.onTestFinished(() => void vi.useRealTimers());
  const pace = new Pace();
  const model = { name: 'openai/a', id: 'a', requestsPerMinute: 2 };
  const impatient = new Error('Impatient');
  const goesAtOnce = async (): Promise<boolean> => {
    const controller = new AbortController();
    const waiting = pace.wait(model, controller.signal).catch((error) => error);
    controller.abort(impatient);
    return (await waiting) !== impatient;
  };
  const after = (ms: number): Promise<boolean> => {
    vi.setSystemTime(Date.now() + ms);
    return goesAtOnce();
  };
  expect([await after(0), await after(29_000), await after(1000)]).toEqual([true, false, true]);
  pace.pause(50_000);
  expect([await after(49_000), await after(1000)]).toEqual([false, true]);
});

test.for<[Failure, string]>([
  [{ status: 404 }, 'openai-compatible/gpt-5'],
  [{ status: 403 }, 'THE_KEY'],
  [{ status: 400 }, 'maxOutputTokens'],
  [{ status: 429, code: 'insufficient_quota' }, 'credit'],
  [{ status: 307, headers: { location: '/v1/responses' } }, 'baseUrl'],
])('%j is refused at once, with advice', async ([failure, advice], t) => {
  const server = await serverFor(t, () => failure);
  const agent = await agentAt(server.url, { model: 'openai/gpt-5' });
  const refusal = { code: 'model-refused', next: expect.stringContaining(advice) };
  await expect(agent.run(TASK, memoryLeash())).rejects.toMatchObject(refusal);
  expect(server.requests).toHaveLength(1);
});

test.for<[Record<string, string>, unknown]>([
  [{ 'retry-after': '2', 'retry-after-ms': '1500' }, 1500],
  [{ 'retry-after': '2' }, 2000],
  [{ 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }, 86_400_000],
  [{ 'retry-after': 'soon' }, undefined],
  [{}, undefined],
])('the pause in %j is %s', ([headers, pauseMs]) => {
  expect(httpFailure(new Response('', { status: 429, headers }), '').details.pauseMs).toBe(pauseMs);
});

test('a silent server is given up on and may have billed, and one that was never reached has not', async (t) => {
  const server = await serverFor(t, () => new Promise(() => {}));
  const body = JSON.stringify({ model: 'a', messages: [{ role: 'user', content: 'Hello' }] });
  const request = { url: `${server.url}/v1/chat/completions`, headers: {}, body };
  const bounds = { signal: new AbortController().signal, maxBytes: 1000 };
  const silent = await post(request, { ...bounds, silenceMs: 50 }).catch((error) => error);
  expect(silent).toMatchObject({ kind: 'passing', message: expect.stringContaining('silent') });
  expect(silent.details.free).toBeUndefined();

  const closed = await serverFor(t, () => ({}));
  await closed.close();
  const unreached = post({ ...request, url: closed.url }, { ...bounds, silenceMs: 60_000 });
  await expect(unreached).rejects.toMatchObject({ kind: 'passing', details: { free: true } });
});
