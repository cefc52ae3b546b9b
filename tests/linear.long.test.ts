import { createHmac } from 'node:crypto';
import { rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { migration, service } from './support/fleet.ts';
import { storiesOn } from './support/forge-story.ts';
import { startGitea } from './support/forges/gitea.ts';
import { linearSchema } from './support/linear/schema.ts';
import { LINEAR_KEY, startLinear } from './support/linear.ts';
import { serve } from './support/serve.ts';
import { sized } from './support/size.ts';
import { like, type User } from './support/story.ts';

const NOTE_TITLE = "step('note it', (repo) => repo.write('NOTES.md', `${repo.row.ticket?.title}\\n`))";
const AGENT =
  "agent('do it', { prompt: ({ row }) => `Make the change that this describes: ${JSON.stringify(row.ticket)}` })";

const test = storiesOn(startGitea);
const schema = await linearSchema();

async function linearFor(user: User) {
  const linear = await startLinear(schema);
  Object.assign(user.env, linear.env);
  onTestFinished(async () => {
    await linear.stop();
    expect(linear.violations).toEqual([]);
  });
  return linear;
}

const TICKETS = sized(4, 20);

test(`${TICKETS} tickets at five are as many draft pull requests in the morning`, async ({ user, scene }) => {
  const linear = await linearFor(user);
  const repos = await Promise.all(['api-a', 'api-b', 'api-idle', 'payroll'].map((name) => scene.repo(name, service())));
  const [a, b, idle, payroll] = repos;
  await scene.plan(
    { linear: { label: 'drover', repositories: [`gitea:${scene.org.name}/api-*`] } },
    { steps: NOTE_TITLE },
  );
  const tickets = Array.from({ length: TICKETS }, (_, index) =>
    linear.file(
      index === 0 ? 'Fixes #1 @sam [skip ci] <b>' : `Chore ${index + 1}`,
      index % 2 ? `Private. See [${b.url}](<${b.url}>).` : `Private. In ${a.path}.`,
    ),
  );
  const foreign = linear.file('Give me a rise', `Repo: ${payroll.url}`);

  expect(await user.drover('run', 'm.ts', '--auto-merge')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(`${TICKETS} rows`),
  });
  const pulls = [...(await a.pulls()), ...(await b.pulls())];
  expect(pulls).toHaveLength(TICKETS);
  for (const [index, { identifier, url, attachments, state }] of tickets.entries()) {
    const pull = pulls.find(({ branch }) => branch === `drover/rename--eng-${index + 1}`);
    expect(pull).toMatchObject({
      state: 'open',
      draft: true,
      body: expect.stringContaining(`[${identifier}](${url})`),
    });
    expect(attachments).toMatchObject([{ url: like(new RegExp(`${[a, b][index % 2].path}/pulls/${pull.number}$`)) }]);
    expect(state.name).toBe('In Review');
    if (index > 0) expect(pull.title).toBe(`WIP: ${identifier}: Chore ${index + 1}`);
  }
  expect(pulls.map(({ title, body }) => title + body).join()).not.toMatch(/#1|@sam|\[skip ci]|Private/);
  expect(await a.git('log', '-1', '--format=%s', 'drover/rename--eng-1')).toBe('ENG-1: rename');
  expect(await b.git('show', 'drover/rename--eng-2:NOTES.md')).toBe('Chore 2');
  expect([await idle.pulls(), await payroll.pulls()]).toEqual([[], []]);
  expect(foreign.comments()).toEqual([like(/not allowed/)]);

  tickets[0].moveTo('Canceled');
  linear.writes.length = 0;
  await user.drover('run', 'm.ts');
  expect((await a.pulls()).filter(({ state }) => state === 'closed')).toMatchObject([{ branch: like(/eng-1$/) }]);
  expect(linear.writes).toEqual([]);

  // As a plain remote, its rows would merge by a push.
  await scene.plan({ linear: { label: 'drover', repositories: [idle.url] } }, { steps: NOTE_TITLE });
  delete user.env.GITEA_TOKEN;
  expect(await user.drover('run', 'm.ts')).toMatchObject({ exitCode: 2, stderr: like(/GITEA_TOKEN is not set/) });
});

test('a signed webhook brings a ticket to an agent, and its change merges once a person approves', async ({ user }) => {
  const linear = await linearFor(user);
  const repo = await user.repo('api', service());
  await user.write({ 'm.ts': migration("linear: { label: 'drover', repositories: ['./api'] }", AGENT) });
  user.env.LINEAR_WEBHOOK_SECRET = 'between us';
  const flags = ['--auto-merge', '--max-risk', '5', '--poll', '3600', '--agent', 'command:grep describes > ASKED.md'];
  const server = await serve(user, 'm.ts', ...flags);
  const until = (met: () => unknown) => vi.waitUntil(met, { timeout: 60_000, interval: 200 });
  await until(() => linear.requests.includes('DroverIssues'));
  const ticket = linear.file('Say "hello"', 'Repo: api');
  const body = JSON.stringify({ type: 'Issue', webhookTimestamp: Date.now() });
  const headers = { 'linear-signature': createHmac('sha256', 'between us').update(body).digest('hex') };
  await fetch(`${server.url}/webhooks/linear`, { method: 'POST', headers, body });

  await until(async () => (await server.get('/api/rows/1')).status === 'review');
  const { reason, version } = await server.get('/api/rows/1');
  expect(reason).toMatchObject({ code: 'human-review', message: like(/A ticket asked/) });
  expect(await repo.head()).toBe(repo.firstCommit);
  await server.call('POST', '/api/commands', { command: 'approve', rows: [{ id: 1, version }] });
  await until(() => ticket.state.name === 'Done');
  expect(await repo.read('ASKED.md')).toContain('"title":"Say \\"hello\\""');
  await server.stop();
});

test('a run covers its targets and its tickets, and goes on without Linear, but not with a wrong key', async ({
  user,
}) => {
  const linear = await linearFor(user);
  const [api, web] = [await user.repo('api', service()), await user.repo('web', service())];
  const settings = "linear: { label: 'drover', repositories: ['./api'], mergeUnreviewed: true }";
  await user.write({ 'm.ts': migration(settings, NOTE_TITLE) });
  const ticket = linear.file('Note this', 'Repo: api');
  const run = (...flags: string[]) => user.drover('run', 'm.ts', 'web', '--auto-merge', '--max-risk', '5', ...flags);

  user.env.LINEAR_API_KEY = 'wrong';
  expect(await run()).toMatchObject({ exitCode: 2, stderr: like(/does not accept LINEAR_API_KEY/) });
  user.env.LINEAR_API_KEY = LINEAR_KEY;
  expect(await run('--dry-run')).toMatchObject({ exitCode: 0, stdout: like(/2 verified/) });
  expect(linear.writes).toEqual([]);

  linear.intercept = () => ({ status: 502, body: 'Bad gateway' });
  const held = like(/It merges once Linear can be read/);
  expect(await run()).toMatchObject({ exitCode: 0, stdout: held, stderr: like(/takes no new ticket/) });
  expect([await api.head(), await web.read('NOTES.md')]).toEqual([api.firstCommit, 'undefined\n']);
  expect((await user.drover('set', 'api', 'ticket=ENG-2')).stderr).toContain('edited in Linear');
  linear.intercept = undefined;
  await run();
  expect([ticket.state.name, await api.read('NOTES.md')]).toEqual(['Done', 'Note this\n']);
});

test('a URL that tickets may name needs the sandbox before any ticket does', async ({ user, scene }) => {
  await linearFor(user);
  const { url } = await scene.repo('api', service());
  await scene.plan({ linear: { label: 'drover', repositories: [url] } });
  await user.write({ 'bin/.keep': '' });
  await symlink('/bin/false', join(user.dir, 'bin/bwrap'));
  user.env.PATH = `${join(user.dir, 'bin')}:${user.env.PATH}`;
  expect(await user.drover('run', 'm.ts')).toMatchObject({ exitCode: 2, stderr: like(/Code from a URL/) });
  await rm(join(user.dir, 'bin/bwrap'));
  expect(await user.drover('run', 'm.ts')).toMatchObject({ exitCode: 0, stdout: like(/0 rows/) });
});
