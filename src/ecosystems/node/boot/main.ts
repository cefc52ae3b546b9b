// Runs inside the sandbox, on the repository's Node: starts a service, and prints what it did as one line of JSON.
import { spawn } from 'node:child_process';
import { get } from 'node:http';
import type { TestResult } from '../../../model/tests.ts';
import { freePort } from './free-port.ts';
import { BOOT_MARKER } from './marker.ts';
import { type Listener, listenersOf } from './sockets.ts';

const START_MS = 15_000;
const SETTLE_MS = 500;
const ANSWER_MS = 5000;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

function statusOf({ host, port }: Listener): Promise<number | undefined> {
  return new Promise((resolve) => {
    get({ host, port, path: '/' }, (response) => resolve(response.statusCode)).on('error', () => resolve(undefined));
    setTimeout(() => resolve(undefined), ANSWER_MS);
  });
}

async function boot(command: string): Promise<void> {
  // A development server that finds no browser to open may crash on it.
  const env = { PORT: String(await freePort()), BROWSER: 'none', ...process.env };
  const service = spawn('sh', ['-c', command], { env, stdio: ['pipe', 'inherit', 'inherit'] });
  let exitCode: number | undefined;
  service.on('exit', (code) => {
    exitCode = code ?? 1;
  });

  const deadline = Date.now() + START_MS;
  while (exitCode === undefined && Date.now() < deadline && listenersOf(service.pid).length === 0) await sleep(50);
  const passed: string[] = [];
  if (listenersOf(service.pid).length > 0) {
    passed.push('listens');
    await sleep(SETTLE_MS);
    for (const status of await Promise.all(listenersOf(service.pid).map(statusOf))) {
      if (status) passed.push(`answers GET / with ${Math.floor(status / 100)}xx`);
    }
    await sleep(100);
  }
  if (exitCode === undefined) passed.push('stays up');
  const tests = [...new Set(passed)].map((id): TestResult => ({ id, status: 'passed' }));
  // The sandbox ends the service with this process.
  process.stdout.write(`\n${BOOT_MARKER}${JSON.stringify(tests)}\n`, () => process.exit(exitCode ?? 0));
}

void boot(process.argv[2] ?? '');
