import type { TestGitea } from '../gitea.ts';
import { patiently } from './people.ts';

interface Task {
  /** The job's key in its workflow. */
  job: string;
  end(result: 'success' | 'failure' | 'cancelled', log?: string): Promise<void>;
}

/** Turns Actions on, and speaks a runner's protocol without running anything. What it returns waits for the next job. */
export async function actionsRunner({ url, admin }: TestGitea, path: string): Promise<() => Promise<Task>> {
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  async function call<Body>(method: string, body: object): Promise<Body> {
    const address = `${url}/api/actions/runner.v1.RunnerService/${method}`;
    const reply = await fetch(address, { method: 'POST', headers, body: JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${method}: ${reply.status} ${await reply.text()}`);
    return (await reply.json()) as Body;
  }

  await admin('PATCH', `/repos/${path}`, { has_actions: true });
  const { token } = await admin<{ token: string }>('POST', `/repos/${path}/actions/runners/registration-token`);
  type Registered = { runner: { uuid: string; token: string } };
  const { runner } = await call<Registered>('Register', { name: 'tests', token, labels: ['ubuntu-latest'] });
  Object.assign(headers, { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token });

  return () =>
    patiently(/no job yet/, async () => {
      const { task } = await call<{ task?: { id: string; context: { job: string } } }>('FetchTask', {});
      if (!task) throw new Error(`${path} has no job yet`);
      return {
        job: task.context.job,
        async end(result, log = 'Done') {
          const time = new Date().toISOString();
          const rows = log.split('\n').map((content) => ({ time, content }));
          await call('UpdateLog', { taskId: task.id, index: 0, rows, noMore: true });
          await call('UpdateTask', {
            state: { id: task.id, result: `RESULT_${result.toUpperCase()}`, stoppedAt: time },
          });
        },
      };
    });
}
