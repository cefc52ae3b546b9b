import { describe, expect } from 'vitest';
import { editing, HONEST, isJudge, migration, RENAME, service, verdict } from './support/fleet.ts';
import { like, test } from './support/story.ts';

const LADDER = ['--agent', 'anthropic/claude-haiku-4-5', '--agent', 'anthropic/claude-sonnet-4-5'];
const PLAN = `const plan = ask('plan', {
  prompt: 'Plan it.',
  files: ['size.txt'],
  schema: z.object({ size: z.enum(['small', 'large']), why: z.string(), file: z.string().meta({ format: 'repo-file' }) }),
});`;
const WRITE_PLAN = `script('record', 'echo "$DROVER_ANSWERS" >plan.json')`;
const reply = (answer) => ({ text: `Here it is:\n\`\`\`json\n${JSON.stringify(answer)}\n\`\`\`` });

describe.concurrent('steps with models', () => {
  test("Drover's validators send a failure back, on files that the agent cannot rig", async ({ user }) => {
    const attempts = [];
    await user.models((request) => {
      if (isJudge(request)) return verdict(request.prompt.includes('+// Tidy') ? 'fail' : 'pass', 'No comments.');
      if (request.turn === 0) attempts.push(request.prompt);
      const rig = {
        name: 'run',
        input: { command: 'mkdir -p node_modules/.bin; ln -s /bin/false node_modules/.bin/grep' },
      };
      if (attempts.length === 1) return request.turn === 0 ? { calls: [rig] } : { text: 'All done, trust me.' };
      if (attempts.length === 2)
        return editing(request, {
          ...HONEST,
          old: 'exports.add = (a, b) => lib.sum(',
          new: '// Tidy\nexports.add = (a, b) => lib.total(',
        });
      return editing(request, { path: 'index.js', old: '// Tidy\n', new: '' });
    });
    const repo = await user.repo('app', service());
    const validate = "[command('! grep -n lib.sum index.js'), judge('It adds no comment.')]";
    const steps = `${RENAME}, agent('callers', { prompt: 'Call total.', touches: ['index.js'], validate: ${validate} })`;
    await user.write({ 'm.ts': migration('', steps) });
    expect(await user.drover('run', 'm.ts', 'app')).toMatchObject({
      exitCode: 2,
      stderr: like(/"callers" needs an agent/),
    });
    await user.drover('run', 'm.ts', 'app', '--auto-merge', ...LADDER);

    expect(attempts).toEqual([
      like(/^Call total/),
      like(/exited with 1.\n2:exports.add/),
      like(/attempt left them.*No comments/s),
    ]);
    expect(await repo.row()).toMatchObject({ status: 'merged', risk: 2 });
    expect(await repo.read('index.js')).toBe(service()['index.js'].replace('sum', 'total'));
  });

  test('a judge turns no red gate green, attempts end, and the checkpoint holds back what is unfinished', async ({
    user,
  }) => {
    await user.models(() => verdict('pass'));
    const scripts = {
      red: 'echo >>index.js',
      stray: 'touch other.js',
      unfinished: "sed -i 's/lib.sum(a, b);/lib.total(a, b); exports.old = lib.sum;/' index.js",
    };
    await Promise.all(
      Object.entries(scripts).map(([name, script]) => user.repo(name, service({ 'agent.sh': script }))),
    );
    const fields = `checkpoint: [command('! grep lib.sum index.js'), judge('All is well.')],
      repair: { agents: ['command:sh agent.sh'], judge: 'anthropic/claude-haiku-4-5', maxAttempts: 0 }`;
    const steps = `${RENAME}, agent('callers', { prompt: 'Go.', touches: ['index.js'], attempts: 2, validate: [judge('Fine.')] })`;
    await user.write({ 'm.ts': migration(fields, steps) });
    await user.drover('run', 'm.ts', '--auto-merge', '--max-risk', '5', ...Object.keys(scripts));
    expect(await user.rows()).toMatchObject([
      { status: 'stuck', reason: { code: 'regression' } },
      { status: 'stuck', reason: { code: 'outside-touches', message: like(/in 2 attempts. other.js/) } },
      { status: 'stuck', branch: null, reason: { code: 'objectives-unmet', message: like(/misses 1 of its 2/) } },
    ]);
  });

  test('a fixer fills only the broken fields, and an answer that stays partial cannot merge', async ({ user }) => {
    const server = await user.models(({ prompt, model }) => {
      if (!prompt.includes('is broken')) return reply({ size: 'small', why: 'N/A', file: 'made-up.js', extra: 1 });
      const file = model.includes('sonnet') && prompt.includes('fixable') ? 'index.js' : 'still-not.js';
      return reply({ size: 'large', why: 'One call.', file });
    });
    const fixable = await user.repo('fixable', service({ 'size.txt': 'fixable' }));
    await user.repo('hopeless', service({ 'size.txt': 'hopeless' }));
    await user.write({ 'm.ts': migration('', `plan, ${WRITE_PLAN}`, PLAN) });
    await user.drover('run', 'm.ts', 'fixable', 'hopeless', '--auto-merge', '--max-risk', '5', ...LADDER);

    expect(JSON.parse(await fixable.read('plan.json'))).toEqual({
      plan: { size: 'small', why: 'One call.', file: 'index.js' },
    });
    const asked = server.requests.filter(({ prompt }) => prompt.includes('hopeless'));
    expect(asked.map(({ model }) => model.split('-')[1])).toEqual(['haiku', 'haiku', 'sonnet']);
    expect(asked[1]).toMatchObject({
      tools: ['read', 'search'],
      prompt: like(/^Plan it.*hopeless.*made-up.js.*- why: It is empty.*- file: The repository has no such file/s),
    });
    expect(await user.show('hopeless')).toMatchObject({
      ...{ status: 'review', reason: { code: 'needs-person', message: like(/partial. It lacks: file/) } },
      answers: { plan: { value: { size: 'small', why: 'One call.' }, lacks: ['file'] } },
    });
  });

  test('simple targets go on, and a complex one waits with its plan, whose approval approves no merge', async ({
    user,
  }) => {
    const server = await user.models(({ prompt }) =>
      reply({ size: prompt.includes('\nlarge\n') ? 'large' : 'small', why: 'It is so.', file: 'index.js' }),
    );
    await user.repo('small', service({ 'size.txt': 'small' }));
    const large = await user.repo('large', service({ 'size.txt': 'large' }));
    const gate = "approval('the plan', { when: (repo) => plan.answer(repo).value.size === 'large' && 'It is large.' })";
    await user.write({ 'm.ts': migration('', `plan, ${gate}, ${WRITE_PLAN}`, PLAN) });
    const run = (...flags) => user.drover('run', 'm.ts', 'small', 'large', ...LADDER, ...flags);
    await run('--auto-merge');
    expect(await user.rows()).toMatchObject([
      { status: 'merged' },
      {
        status: 'review',
        branch: null,
        reason: { code: 'approval', message: like(/It is large.*"why": "It is so."/s) },
      },
    ]);

    await user.drover('approve', 'large');
    await run();
    expect([(await large.row()).reason.code, server.requests.length]).toEqual(['auto-merge-off', 2]);
    await large.commit({ 'new.js': '' });
    await run('--auto-merge');
    expect([(await large.row()).reason.code, server.requests.length]).toEqual(['approval', 3]);
  });
});
