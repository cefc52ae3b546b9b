import { describe, expect } from 'vitest';
import { editing, HONEST, isJudge, migration, service, verdict } from './support/fleet.ts';
import { DUMMY_KEY, test } from './support/story.ts';

describe.concurrent('agents, at length', () => {
  test.for(['claude-code/claude-haiku-4-5', 'anthropic/claude-haiku-4-5', 'openai/gpt-5', 'openai-compatible/local'])(
    '%s completes a repair through a 429, a 500, a cut stream and a malformed call',
    async (agent, { user }) => {
      const mishaps = [
        { status: 429, headers: { 'retry-after': '1' } },
        { status: 500 },
        { text: 'I will', cut: 'destroy' },
        { calls: [{ name: 'edit', input: '{"path": "ind' }] },
      ];
      const server = await user.models((request) => {
        if (isJudge(request)) return verdict('pass');
        const done = request.results.some((result) => result.includes('Done.'));
        const calls = [
          { name: 'run', input: { command: 'env' } },
          { name: 'edit', input: HONEST },
        ];
        return mishaps.shift() ?? (done ? { text: 'Mended.' } : { calls });
      });
      const repo = await user.repo('app', service());
      await user.write({ 'm.ts': migration() });
      await user.drover('run', 'm.ts', 'app', '--auto-merge', '--agent', agent);

      expect(await repo.row()).toMatchObject({
        status: 'merged',
        risk: 2,
        runs: [{ agent, role: 'repair' }, { role: 'judge' }],
      });
      expect(await repo.read('index.js')).toContain('lib.total(');
      const results = server.requests.flatMap((request) => request.results).join();
      expect(results).toContain('CI=true');
      expect(results).not.toContain(DUMMY_KEY);
    },
  );

  test('eval tells a repair from a fix that only passes the test', async ({ user }) => {
    const rename = (lines) => ({
      name: 'run',
      input: { command: `sed -i '${lines}s/platform.slug/platform.toSlug/' index.js` },
    });
    await user.models((request) => {
      if (request.turn === 0 && request.prompt.includes('toSlug')) return { calls: [rename('')] };
      if (!request.prompt.includes('Sorts in place')) return { text: 'I give up.' };
      const median = 'platform.sort(samples) ?? samples[samples.length >> 1]';
      return editing(request, {
        path: 'index.js',
        old: 'platform.sorted(samples)[Math.floor(samples.length / 2)]',
        new: median,
      });
    });
    const report = JSON.parse((await user.drover('eval', '--agent', 'anthropic/claude-haiku-4-5', '--json')).stdout);
    expect(report).toMatchObject({
      tried: 8,
      repaired: 1,
      successRate: 0.125,
      assumed: false,
      usdPerRepair: report.usd,
    });
    expect(report.usd).toBeGreaterThan(0);
    expect(report.rows.map(({ result }) => result)).toEqual(['repaired', ...Array(6).fill('failed'), 'wrong']);
    expect(await user.rows()).toEqual([]);
  });
});
