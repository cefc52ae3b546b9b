import { expect } from 'vitest';
import { test } from '../../../tests/support/forges/gitlab/fixture.ts';
import type { Check } from '../../model/check.ts';
import { BRANCH } from '../contract/stage.ts';

const statesOf = (checks: Check[]): object => Object.fromEntries(checks.map(({ name, state }) => [name, state]));

test('an allowed failure is skipped, a blocking manual job is unfinished, and an unknown status has not ended', async ({
  forge,
  change,
}) => {
  const statuses = ['manual', 'scheduled', 'waiting_for_resource', 'canceling', 'not_invented_yet'];
  const jobs = statuses.map((status) => ({ name: status, status }));
  change.repo.pipeline(change.head, [{ name: 'audit', status: 'failed', allowFailure: true }, ...jobs]);
  const checks = await forge.ci.checks(change.path, change.head);
  expect(checks.map(({ state }) => state)).toEqual(['skipped', 'cancelled', ...Array(4).fill('pending')]);
  expect(checks.filter(({ rerunnable }) => rerunnable)).toEqual([]);
});

test('a manual job holds nothing up if it is optional, or on the default branch', async ({ forge, change }) => {
  const { repo, path, head } = change;
  repo.pipeline(head, [{ name: 'preview', status: 'manual', allowFailure: true }]);
  repo.pipeline(head, [{ name: 'deploy', status: 'manual' }], { ref: 'main' });
  expect(statesOf(await forge.ci.checks(path, head))).toEqual({ preview: 'skipped', deploy: 'skipped' });
});

test('a pipeline with no jobs is pending, and a broken configuration is red with its reason', async ({
  forge,
  change,
}) => {
  const { repo, path, head } = change;
  const pipeline = repo.pipeline(head, []);
  expect(statesOf(await forge.ci.checks(path, head))).toEqual({ pipeline: 'pending' });
  pipeline.yamlErrors = 'jobs:test config contains unknown keys: scrip';
  const [check] = await forge.ci.checks(path, head);
  expect(check).toMatchObject({ name: 'pipeline', state: 'failed', rerunnable: false });
  expect(await forge.ci.log(path, check as Check)).toContain('unknown keys: scrip');
  repo.pipeline(head, [{ name: 'test', status: 'success' }], { source: 'web' });
  expect(statesOf(await forge.ci.checks(path, head))).toEqual({ test: 'passed' });
});

test.for([
  ['running', 'pending'],
  ['failed', 'failed'],
  ['canceled', 'cancelled'],
])('green jobs do not hide a pipeline that is %s', async ([status, state], { forge, change }) => {
  change.repo.pipeline(change.head, [{ name: 'test', status: 'success' }], { status });
  expect(statesOf(await forge.ci.checks(change.path, change.head))).toEqual({ test: 'passed', pipeline: state });
});

test("a bridge that passed does not hide its child's failure, which has a log and can run again", async ({
  forge,
  change,
}) => {
  const { repo, path, head } = change;
  const child = repo.pipeline(head, [{ name: 'test', status: 'failed', log: '2 is not 3' }], {
    source: 'parent_pipeline',
  });
  repo.pipeline(head, [{ kind: 'bridge', name: 'api', status: 'success', downstream: child }]);
  const checks = await forge.ci.checks(path, head);
  expect(statesOf(checks)).toEqual({ api: 'passed', 'api / test': 'failed' });
  expect(await forge.ci.log(path, checks.find(({ state }) => state === 'failed') as Check)).toBe('2 is not 3');
  expect(await forge.ci.rerun(path, checks)).toBe(true);
  expect(await repo.pendingJobs(head)).toEqual(['test']);
});

test("a bridge to another project has that pipeline's state, unless it may fail", async ({ forge, change }) => {
  const { repo, path, head } = change;
  const elsewhere = (status: string) => repo.pipeline('f'.repeat(40), [], { projectId: 7, source: 'pipeline', status });
  repo.pipeline(head, [
    { kind: 'bridge', name: 'e2e', status: 'success', downstream: elsewhere('running') },
    { kind: 'bridge', name: 'deploy', status: 'success', downstream: elsewhere('failed') },
    { kind: 'bridge', name: 'canary', status: 'success', downstream: elsewhere('failed'), allowFailure: true },
  ]);
  expect(statesOf(await forge.ci.checks(path, head))).toEqual({ e2e: 'pending', deploy: 'failed', canary: 'skipped' });
});

test('a merged results pipeline counts for the head that it merged, and a train does not', async ({
  forge,
  change,
}) => {
  const { repo, path, head, number } = change;
  const on = (ref: string) => ({ ref: `refs/merge-requests/${number}/${ref}`, source: 'merge_request_event' });
  repo.pipeline(await repo.trialMerge(number), [{ name: 'test', status: 'success' }], on('merge'));
  expect(await forge.ci.checks(path, head)).toMatchObject([{ name: 'test', state: 'passed', passes: 1 }]);

  const newer = await repo.commit({ 'version.txt': '3\n' }, { branch: BRANCH });
  expect(await forge.ci.checks(path, newer)).toEqual([]);
  const trial = await repo.trialMerge(number);
  repo.pipeline(trial, [{ name: 'test', status: 'failed' }], on('merge'));
  repo.pipeline('e'.repeat(40), [{ name: 'test', status: 'success' }], on('train'));
  expect(await forge.ci.checks(path, newer)).toMatchObject([{ name: 'test', state: 'failed', passes: 0 }]);
});

test("a job in a branch's pipeline and in a merge request's must pass in both", async ({ forge, change }) => {
  const { repo, path, head } = change;
  const branch = repo.pipeline(head, [{ name: 'test', status: 'failed', log: 'On the branch' }]);
  repo.pipeline(head, [{ name: 'test', status: 'success' }], { ref: 'refs/merge-requests/1/head' });
  const checks = await forge.ci.checks(path, head);
  expect(checks).toMatchObject([{ name: 'test', state: 'failed', passes: 0 }]);
  expect(await forge.ci.log(path, checks[0] as Check)).toBe('On the branch');

  Object.assign(branch.jobs[0] ?? {}, { status: 'success' });
  const green = await forge.ci.checks(path, head);
  expect(green).toMatchObject([{ state: 'passed', passes: 1 }]);
  await forge.ci.rerun(path, green);
  expect(await repo.pendingJobs(head)).toEqual(['test', 'test']);
});

test("a status with a job's name, or a nightly pipeline, does not replace the job", async ({ forge, change }) => {
  const { repo, path, head } = change;
  await repo.job(head, 'test', 'failed');
  await repo.status(head, 'test', 'passed');
  repo.pipeline(head, [{ name: 'test', status: 'success' }], { source: 'schedule' });
  expect(await forge.ci.checks(path, head)).toMatchObject([{ name: 'test', state: 'failed', passes: 0 }]);
});

test('a job that is retried while the pages are read is counted once', async ({ server, forge, change }) => {
  const { repo, path, head } = change;
  const shards = Array.from({ length: 120 }, (_, count) => ({ name: `shard ${count}`, status: 'success' }));
  repo.pipeline(head, shards);
  server.intercept = async (request) => {
    if (/\/jobs\?.*&page=2/.test(request)) await repo.job(head, 'shard 0', 'pending');
    return undefined;
  };
  const checks = await forge.ci.checks(path, head);
  expect(checks).toHaveLength(120);
  expect(checks.filter(({ passes }) => passes > 1)).toEqual([]);
});

test('a re-run that GitLab refuses is false', async ({ server, forge, change }) => {
  const { repo, path, head } = change;
  repo.pipeline(head, [
    { name: 'old', status: 'success', archived: true },
    { name: 'deploy', status: 'success' },
  ]);
  const checks = await forge.ci.checks(path, head);
  expect(checks.map(({ rerunnable }) => rerunnable)).toEqual([false, true]);
  server.intercept = (request) => (request.endsWith('/retry') ? { status: 403 } : undefined);
  expect(await forge.ci.rerun(path, checks)).toBe(false);
});

test("a trace loses the runner's stamps and sections, and keeps its colours", async ({ forge, change }) => {
  const lines = [
    '00O section_start:1700000000:step_script[collapsed=true]\r\u001b[0K\u001b[36;1mExecuting\u001b[0;m',
    '01E Error: 2 is',
    '01E+ not 3',
    '00O section_end:1700000001:step_script\r\u001b[0KERROR: Job failed',
  ];
  const trace = lines.map((line) => `2026-01-02T03:04:05.123456Z ${line}\n`).join('');
  await change.repo.job(change.head, 'test', 'failed', trace);
  const [check] = await forge.ci.checks(change.path, change.head);
  expect(await forge.ci.log(change.path, check as Check)).toBe(
    '\u001b[36;1mExecuting\u001b[0;m\nError: 2 is not 3\nERROR: Job failed\n',
  );
});
