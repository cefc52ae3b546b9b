import { describe, type TestContext, test } from 'vitest';
import type { ModelReply, ModelRequest } from '../../tests/support/model-server.ts';
import { Throttled } from './agent.ts';
import { AT_ONCE, agentAt, KEY, memoryLeash, serverFor, TASK } from './fixture.ts';

const READ = { name: 'read', input: { path: 'index.js' } };
const WRITE = { name: 'write', input: { path: 'index.js', text: 'Buffer.alloc(1)' } };
const UNTOUCHED = { 'index.js': 'new Buffer(1)' };

/** What holds for every agent that calls a model. */
export function keepsTheContract(model: string): void {
  /** Replies come in order, and the last one repeats. */
  async function facing(t: TestContext, ...replies: (ModelReply | ((request: ModelRequest) => Promise<ModelReply>))[]) {
    const server = await serverFor(t, (request) => {
      const reply = replies[Math.min(server.requests.length, replies.length) - 1] ?? {};
      return typeof reply === 'function' ? reply(request) : reply;
    });
    return { server, agent: await agentAt(server.url, { model, price: { input: 2, output: 10 } }) };
  }

  describe.concurrent(model, () => {
    test('completes an edit through tools, and reserves enough before each request', async (t) => {
      const leash = memoryLeash();
      const held: number[] = [];
      const dearest = (reply: ModelReply) => async (request: ModelRequest) => {
        held.push(leash.ledger.filter(({ settled }) => settled.length === 0).length);
        const output = request.body.max_tokens ?? request.body.max_output_tokens;
        return { ...reply, usage: { input: Buffer.byteLength(JSON.stringify(request.body)), output, cached: 7 } };
      };
      const replies = [{ text: 'Looking.', calls: [READ] }, { calls: [WRITE] }, { text: 'Done.' }];
      const { server, agent } = await facing(t, ...replies.map(dearest));

      t.expect(await agent.run(TASK, leash)).toEqual({ text: 'Done.' });
      t.expect(leash.files).toEqual({ 'index.js': 'Buffer.alloc(1)' });
      t.expect(server.refused).toEqual([]);
      t.expect(server.requests.at(-1)).toMatchObject({
        system: t.expect.stringContaining(TASK.instructions),
        prompt: t.expect.stringContaining(TASK.prompt),
        tools: ['read', 'write'],
        turn: 2,
        results: ['new Buffer(1)', 'Written.'].map((text) => t.expect.stringContaining(text)),
      });
      t.expect(held).toEqual([1, 1, 1]);
      t.expect(leash.ledger.flatMap(({ settled }) => settled.map(({ reply }) => reply))).toEqual([
        'Looking.',
        '',
        'Done.',
      ]);
      for (const { most, settled } of leash.ledger) {
        const charge = settled[0]?.charge;
        t.expect(charge).toMatchObject({ assumed: false, cachedTokens: 7, outputTokens: 8192 });
        t.expect(charge?.usd).toBeCloseTo(((charge?.inputTokens ?? 0) * 2 + 8192 * 10) / 1e6, 9);
        t.expect(charge?.usd).toBeLessThanOrEqual(most.usd);
        t.expect(charge?.inputTokens).toBeLessThanOrEqual(most.inputTokens);
      }
    });

    test('makes one call when it has no tools, and pays in full where usage is missing', async (t) => {
      const { server, agent } = await facing(t, { text: 'Yes.', calls: [WRITE], usage: false });
      const leash = memoryLeash({ tools: [] });
      t.expect(await agent.run({ ...TASK, prompt: 'Cut \ud83d' }, leash)).toEqual({ text: 'Yes.' });
      t.expect(server.requests).toMatchObject([{ tools: [], prompt: t.expect.stringContaining('Cut \ufffd') }]);
      t.expect(leash.files).toEqual(UNTOUCHED);
      t.expect(leash.ledger[0]?.settled).toMatchObject([{ charge: { ...leash.ledger[0]?.most, assumed: true } }]);
    });

    test('sends nothing more once the leash refuses a reservation', async (t) => {
      const { server, agent } = await facing(t, { calls: [READ] });
      const capped = new Error('Capped');
      const { reserve, ledger } = memoryLeash();
      const leash = memoryLeash({
        reserve: (...given) => (ledger.length < 2 ? reserve(...given) : Promise.reject(capped)),
      });
      await t.expect(agent.run(TASK, leash)).rejects.toBe(capped);
      t.expect(server.requests).toHaveLength(2);
    });

    test('stops when a tool throws', async (t) => {
      const { server, agent } = await facing(t, { calls: [READ] });
      const capped = new Error('Capped');
      await t.expect(agent.run(TASK, memoryLeash({ use: () => Promise.reject(capped) }))).rejects.toBe(capped);
      t.expect(server.requests).toHaveLength(1);
    });

    test('stops on an abort, and pays in full for the request that was under way', async (t) => {
      const leash = memoryLeash();
      const timeUp = new Error('Time is up');
      const { agent } = await facing(t, () => new Promise(() => leash.abort(timeUp)));
      await t.expect(agent.run(TASK, leash)).rejects.toBe(timeUp);
      const charge = { ...leash.ledger[0]?.most, assumed: true };
      t.expect(leash.ledger).toMatchObject([{ settled: [{ charge, error: 'Time is up' }] }]);
    });

    test('tries again after a 429, a 408 and a 5xx, which cost nothing', async (t) => {
      const failures = [429, 408, 500, 529].map((status) => ({ status, headers: AT_ONCE }));
      const { agent } = await facing(t, ...failures, { text: 'Done.' });
      const leash = memoryLeash();
      t.expect(await agent.run(TASK, leash)).toEqual({ text: 'Done.' });
      t.expect(leash.ledger.map(({ settled }) => settled)).toMatchObject([
        ...failures.map(({ status }) => [{ charge: null, error: t.expect.stringContaining(`HTTP ${status}`) }]),
        [{ reply: 'Done.' }],
      ]);
    });

    test.for(['destroy', 'end', 'overloaded'] as const)(
      'pays for a cut stream (%s) and acts on none of it',
      async (cut, t) => {
        const { agent } = await facing(t, { calls: [WRITE], cut }, { text: 'Done.' });
        const leash = memoryLeash();
        t.expect(await agent.run(TASK, leash)).toEqual({ text: 'Done.' });
        t.expect(leash.files).toEqual(UNTOUCHED);
        t.expect(leash.ledger[0]?.settled).toEqual([
          { charge: { ...leash.ledger[0]?.most, assumed: true }, error: t.expect.stringContaining('broke off') },
        ]);
      },
    );

    test('gives up on a provider that stays down', async (t) => {
      const { server, agent } = await facing(t, { status: 503, headers: AT_ONCE });
      await t.expect(agent.run(TASK, memoryLeash())).rejects.toMatchObject({ code: 'model-unavailable' });
      t.expect(server.requests).toHaveLength(5);
    });

    test('does not sit out a long pause', async (t) => {
      const { server, agent } = await facing(t, { status: 429, headers: { 'retry-after': '3600' } });
      await t.expect(agent.run(TASK, memoryLeash())).rejects.toBeInstanceOf(Throttled);
      t.expect(server.requests).toHaveLength(1);
    });

    test('ends at once on a 401, and does not repeat the key', async (t) => {
      const { agent } = await facing(t, { status: 401, message: `Wrong key: ${KEY}` });
      const leash = memoryLeash();
      await t.expect(agent.run(TASK, leash)).rejects.toMatchObject({
        code: 'model-refused',
        message: t.expect.stringContaining('Wrong key: ***'),
        next: t.expect.stringContaining('THE_KEY'),
      });
      t.expect(leash.ledger).toMatchObject([{ settled: [{ charge: null, error: 'HTTP 401: Wrong key: ***' }] }]);
    });

    test('hands malformed calls back, in a history that the provider accepts', async (t) => {
      const calls = [
        { name: 'write', input: '{"path": "index.js", "te' },
        { name: 'write', input: '[1]' },
        { name: 'no such tool', input: {} },
        { name: 'write', input: { ...WRITE.input, invented: true } },
        { name: 'read', input: { path: 'empty.js' } },
      ];
      const { server, agent } = await facing(t, { text: '\n', calls }, { text: 'Sorry.' });
      const leash = memoryLeash();
      t.expect(await agent.run(TASK, leash)).toEqual({ text: 'Sorry.' });
      t.expect(leash.files).toEqual(UNTOUCHED);
      t.expect(server.requests[1]?.results).toHaveLength(5);
      t.expect(server.requests[1]?.results).toContainEqual(t.expect.stringContaining('invented'));
    });

    test('runs tools in order, and at most 16 a turn', async (t) => {
      const calls = Array.from({ length: 18 }, (_, n) => ({ name: 'write', input: { path: 'n', text: `${n + 1}` } }));
      const { server, agent } = await facing(
        t,
        { calls },
        { calls: [{ name: 'read', input: { path: 'n' } }] },
        { text: '.' },
      );
      await agent.run(TASK, memoryLeash());
      const results = server.requests.at(-1)?.results.slice(15);
      t.expect(results).toEqual(
        [/^Written/, /^Not run/, /^Not run/, /^16/].map((text) => t.expect.stringMatching(text)),
      );
    });

    test.for<[string, ModelReply]>([
      ['too long', { status: 400, message: 'prompt is too long: 210000 tokens > 200000 maximum' }],
      ['refused', { text: 'No.', calls: [WRITE], stop: 'refusal' }],
      ['length limit', { calls: [{ name: 'write', input: '{"path": "ind' }], stop: 'length' }],
    ])('reports a run as unfinished: %s', async ([why, reply], t) => {
      const { server, agent } = await facing(t, reply);
      const leash = memoryLeash();
      t.expect((await agent.run(TASK, leash)).unfinished).toContain(why);
      t.expect(server.requests).toHaveLength(1);
      t.expect(leash.files).toEqual(UNTOUCHED);
    });
  });
}
