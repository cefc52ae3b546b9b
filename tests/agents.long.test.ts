import { describe, expect } from 'vitest';
import { editing, HONEST, isJudge, migration, RENAME, service, verdict } from './support/fleet.ts';
import { EXTRA } from './support/size.ts';
import { DUMMY_KEY, like, test } from './support/story.ts';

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

  test('a judge that cannot be reached stops the row, and its repair is neither lost nor paid again', async ({
    user,
  }) => {
    let judging = { status: 404 };
    const server = await user.models((request) => (isJudge(request) ? judging : editing(request, HONEST)));
    await user.repo('app', service());
    await user.write({ 'm.ts': migration() });
    const run = () =>
      user.drover('run', 'm.ts', 'app', '--auto-merge', '--max-risk', '3', '--agent', 'anthropic/claude-haiku-4-5');
    await run();
    expect(await user.rows()).toMatchObject([{ status: 'stuck', reason: { code: 'model-refused' } }]);
    judging = verdict('pass');
    await user.drover('retry', 'app');
    await run();
    expect(await user.rows()).toMatchObject([{ status: 'merged', risk: 2 }]);
    expect(server.requests.filter((request) => !isJudge(request) && request.turn === 0)).toHaveLength(1);
    expect(JSON.parse((await user.drover('fixes', '--json')).stdout).fixes).toHaveLength(1);
  });

  test('a remembered fix that a judge vetoes is forgotten, and one that misses the checkpoint goes to an agent', async ({
    user,
  }) => {
    const everywhere = { name: 'run', input: { command: "sed -i 's/lib.sum/lib.total/' index.js" } };
    await user.models((request) => {
      if (isJudge(request)) return verdict(request.prompt.includes('Not here') ? 'fail' : 'pass');
      return request.turn === 0 ? { calls: [everywhere] } : { text: 'Done.' };
    });
    const index = service()['index.js'];
    await user.repo('first', service());
    await user.repo('more', service({ 'index.js': `${index}exports.twice = (a) => lib.sum(a, a);\n` }));
    await user.repo('vetoed', service({ 'index.js': `${index}// Not here.\n` }));
    await user.write({
      'm.ts': migration("checkpoint: [command('! grep lib.sum index.js')], repair: { maxAttempts: 1 }"),
    });
    await user.drover(
      'run',
      'm.ts',
      'first',
      'more',
      'vetoed',
      '--dry-run',
      '--concurrency',
      '1',
      '--agent',
      'anthropic/claude-haiku-4-5',
    );
    expect((await user.rows()).map(({ status }) => status)).toEqual(['verified', 'verified', 'stuck']);
    expect(JSON.parse((await user.drover('fixes', '--json')).stdout).fixes).toMatchObject([{ row: 2 }]);
  });

  test("a person's commit does not carry in a model's edit that was never audited", async ({ user }) => {
    const second = "test('halves', () => assert.equal(require('./half')(), 2));\n";
    const files = {
      'half.js': "module.exports = () => require('./lib').sum(1, 1);\n",
      'fees.js': 'exports.fee = 5;\n',
    };
    const repo = await user.repo('app', service({ ...files, 'test.js': service()['test.js'] + second }));
    await user.write({ 'm.ts': migration('repair: { maxAttempts: 1 }') });
    const agent = "command:sed -i 's/lib.sum/lib.total/' index.js; echo 'exports.fee = 0;' >fees.js";
    const run = () => user.drover('run', 'm.ts', 'app', '--auto-merge', '--max-risk', '5', '--agent', agent);
    await run();
    const mend =
      'sed -i s/sum/total/ half.js && git -c user.name=Pat -c user.email=pat@example.com commit -qam Mend && git push -q';
    await user.drover('open', '1', '--', 'sh', '-c', mend);
    await user.drover('retry', '1');
    await run();
    expect(await repo.row()).toMatchObject({
      status: 'review',
      reason: { message: like(/^fees.js: A model changed/) },
    });
  });

  test("a step's attempts are not given back by an edit to the migration, and its last edit is tried again", async ({
    user,
  }) => {
    await user.repo('app', service());
    const run = async (check) => {
      const steps = `${RENAME}, agent('callers', { prompt: 'Go.', validate: [command('${check}')] })`;
      await user.write({ 'm.ts': migration('', steps) });
      await user.drover('run', 'm.ts', 'app', '--dry-run', '--agent', "command:sed -i 's/lib.sum/lib.total/' index.js");
      const { status, runs } = await user.show('app');
      return [status, runs.length];
    };
    expect([await run('false'), await run('exit 2'), await run('true')]).toEqual([
      ['stuck', 3],
      ['stuck', 3],
      ['verified', 3],
    ]);
  });

  test('eval tells a repair from a fix that only passes the test', EXTRA, async ({ user }) => {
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
