import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { supervise } from '../../src/sandbox/supervise.ts';
import { condaProgram } from './conda-program.ts';
import { serve } from './registry.ts';

export interface Prometheus {
  url: string;
  /** Replaces what it scrapes with these lines, such as `errors{service="a"} 1`, and waits until it has them. */
  expose(lines: readonly string[]): Promise<void>;
  stop(): Promise<void>;
}

/** A real server, which scrapes five times a second. `jobs` are further entries of its `scrape_configs`. */
export async function startPrometheus(...jobs: object[]): Promise<Prometheus> {
  const program = await condaProgram('prometheus');
  const folder = await mkdtemp(join(tmpdir(), 'drover-prometheus-'));
  let [metrics, scrapes] = ['', 0];
  const target = await serve((_, response) => {
    scrapes++;
    response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(metrics);
  });
  const job = { job_name: 'test', scrape_interval: '200ms', static_configs: [{ targets: [new URL(target.url).host] }] };
  await writeFile(join(folder, 'prometheus.yml'), JSON.stringify({ scrape_configs: [job, ...jobs] }));

  const { url, close: freePort } = await serve((_, response) => response.end());
  freePort();
  const stopping = new AbortController();
  let log: string | undefined;
  const ended = supervise({
    argv: [program, `--web.listen-address=${new URL(url).host}`],
    ...{ cwd: folder, env: {}, signal: stopping.signal },
    limits: { timeoutMs: 1_800_000, idleMs: Infinity, outputBytes: Infinity, memoryBytes: Infinity },
  }).then(
    ({ output }) => (log = output),
    (error) => (log = String(error)),
  );

  return {
    url,
    async expose(lines) {
      metrics = `${lines.join('\n')}\n`;
      // A scrape is stored before the next one starts. A third allows for one that timed out.
      for (const enough = scrapes + 3; scrapes < enough; await sleep(50)) {
        if (log !== undefined) throw new Error(`Prometheus ended:\n${log}`);
      }
    },
    async stop() {
      stopping.abort();
      await ended;
      target.close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
