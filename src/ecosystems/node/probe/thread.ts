import { intercept } from './intercept.ts';

type WorkerThreads = typeof import('node:worker_threads');

/** Absent before Node 12. */
export function workerThreads(): WorkerThreads | undefined {
  try {
    return require('node:worker_threads');
  } catch {
    return undefined;
  }
}

/** Shows what this worker, a thread or a forked process, is about to tell its parent. */
export function onOutgoingMessage(listener: (message: unknown) => void): void {
  const threads = workerThreads();
  const observer = { before: (_: unknown, [message]: unknown[]) => listener(message) };
  if (threads && !threads.isMainThread) intercept(threads.MessagePort.prototype, 'postMessage', observer);
  else intercept(process, 'send', observer);
}
