import type { Report } from '../recorder.ts';
import { onOutgoingMessage } from '../thread.ts';
import type { RunnerContext } from './context.ts';

interface TaskResult {
  state: string;
  startTime?: number;
  duration?: number;
  retryCount?: number;
  errors?: unknown[];
  error?: unknown;
}

interface Task {
  id: string;
  name: string;
  mode: string;
  /** Declared with `test.fails`, so Vitest calls its failure a pass. */
  fails?: boolean;
  result?: TaskResult;
  tasks?: Task[];
}

interface FileTask extends Task {
  filepath: string;
  projectName?: string;
}

const runner = 'vitest';
const STATUSES: Record<string, Parameters<Report>[0] | undefined> = {
  run: 'running',
  pass: 'passed',
  fail: 'failed',
  skip: 'skipped',
  todo: 'skipped',
};

/** Vitest is ESM and cannot be patched, but each worker reports to it by remote calls that can be overheard. */
export function watchVitest({ recorder, saveCoverage }: RunnerContext): void {
  if (!process.env.VITEST) return;
  const reports = new Map<string, Report>();
  const files = new Set<string>();
  const tests = new Set<string>();
  let currentFile: string | undefined;

  const update = (id: string, result: TaskResult | undefined) => {
    const status = result && statusOf(result, tests.has(id));
    if (!status) return;
    reports.get(id)?.(status, result?.errors?.[0] ?? result?.error);
    if (files.has(id) && status !== 'running') saveCoverage();
  };
  const declare = (task: Task, file: string, titles: string[]) => {
    const report = recorder.test({ runner, file, titles, group: task.tasks !== undefined });
    if (!task.tasks) tests.add(task.id);
    reports.set(task.id, (status, why) => report(task.fails && status.startsWith('passed') ? 'skipped' : status, why));
    if (task.mode === 'skip' || task.mode === 'todo') report('skipped');
    update(task.id, task.result);
    for (const child of task.tasks ?? []) declare(child, file, titles.concat(child.name));
  };

  onOutgoingMessage((message) => {
    const { m: method, a: args } = decode(message);
    if (!Array.isArray(args)) return;
    recorder.testsBegin();
    if (method === 'onCollected') {
      for (const file of args[0] as FileTask[]) {
        currentFile = file.filepath;
        files.add(file.id);
        declare(file, file.filepath, file.projectName ? [file.projectName] : []);
      }
    } else if (method === 'onTaskUpdate') {
      for (const [id, result] of args[0] as [string, TaskResult | undefined][]) update(id, result);
    } else if (method === 'onUnhandledError' || method === 'onUnhandledRejection') {
      recorder.test({ runner, file: currentFile, titles: ['(unhandled error)'] })('failed', args[0]);
    }
  });
}

function statusOf(result: TaskResult, isTest: boolean): Parameters<Report>[0] | undefined {
  const status = STATUSES[result.state];
  // Vitest reports on a timer. Until a test has its duration, a hook, a retry or `test.fails` can turn its verdict.
  const unfinished = isTest && result.startTime !== undefined && result.duration === undefined;
  if (unfinished && (status === 'passed' || status === 'failed')) return 'running';
  return status === 'passed' && result.retryCount ? 'passed-on-retry' : status;
}

function decode(message: unknown): { m?: unknown; a?: unknown } {
  return Buffer.isBuffer(message) ? require('node:v8').deserialize(message) : Object(message);
}
