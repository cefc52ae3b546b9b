import type { JobState } from '../test-forge.ts';
import { type Job, nextId, now, type Repo, type Run } from './world.ts';

const CONCLUSIONS = {
  pending: undefined,
  passed: 'success',
  failed: 'failure',
  cancelled: 'cancelled',
  skipped: 'skipped',
};

const currentJobs = (repo: Repo, run: Run): Job[] =>
  repo.jobs.filter(({ suite, attempt }) => suite === run.id && attempt === run.attempt);

/** Undefined while it is under way. */
export function conclusionOf(repo: Repo, run: Run): string | undefined {
  if (run.forced) return run.forced === 'pending' ? undefined : run.forced;
  const conclusions = currentJobs(repo, run).map(({ conclusion }) => conclusion);
  if (conclusions.length === 0 || conclusions.includes(undefined)) return undefined;
  return ['failure', 'cancelled', 'success'].find((it) => conclusions.includes(it)) ?? 'skipped';
}

export function startRun(repo: Repo, commit: string, workflow = 'CI', event = 'pull_request'): Run {
  const run = { id: nextId(), commit, workflow, event, attempt: 1, updatedAt: now() };
  repo.runs.push(run);
  return run;
}

export function addJob(repo: Repo, run: Pick<Run, 'id' | 'commit' | 'attempt'>, name: string): Job {
  const job = { id: nextId(), commit: run.commit, name, suite: run.id, attempt: run.attempt, startedAt: now() };
  repo.jobs.push(job);
  return job;
}

export function settle(job: Job, state: JobState, log?: string): void {
  Object.assign(job, { conclusion: CONCLUSIONS[state], completedAt: state === 'pending' ? undefined : now(), log });
}

/** A new attempt. The jobs that do not run again are copied into it, with new ids and their old times. */
export function runAgain(repo: Repo, run: Run, again: (job: Job) => boolean): void {
  const jobs = currentJobs(repo, run);
  Object.assign(run, { attempt: run.attempt + 1, forced: undefined, updatedAt: now() });
  for (const job of jobs) {
    if (again(job)) addJob(repo, run, job.name);
    else repo.jobs.push({ ...job, id: nextId(), attempt: run.attempt });
  }
}

/** Settles the job if it is pending, and is otherwise a new run of it. */
export function report(repo: Repo, run: Run, name: string, state: JobState, log?: string): void {
  const namesakes = (): Job[] => currentJobs(repo, run).filter((job) => job.name === name);
  if (namesakes().length > 0 && namesakes().every((job) => job.conclusion))
    runAgain(repo, run, (job) => job.name === name);
  settle(namesakes().find((job) => !job.conclusion) ?? addJob(repo, run, name), state, log);
  run.updatedAt = now();
}
