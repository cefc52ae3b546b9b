// Runs inside the sandbox, on the repository's Node: starts a service, waits for its health, and sends it requests.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { freePort } from '../../ecosystems/node/boot/free-port.ts';
import type { Answer } from '../../model/run-time.ts';

export interface Call {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
}

export interface Order {
  command: string;
  health?: string;
  seconds: number;
  calls: Call[];
  answerMs: number;
  maxBodyBytes: number;
  /** Where the answers go, as the middle of a long output is dropped. */
  answersFile: string;
}

const POLL_MS = 100;
/** A bean that fails in a start-up listener ends a server that has already answered. */
const SETTLE_MS = 1000;
/** As `timeout` exits. */
const TIMED_OUT = 124;

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

function ask(order: Order, port: number, { method, path, headers, body }: Call): Promise<Answer | null> {
  // Links hold the port, which is another in each run.
  const portless = (text: string): string => text.replace(new RegExp(`:${port}(?!\\d)`, 'g'), ':PORT');
  return new Promise((resolve) => {
    const call = request({ host: '127.0.0.1', port, method, path, headers, agent: false }, (response) => {
      const digest = createHash('sha256');
      const chunks: Buffer[] = [];
      let size = 0;
      response.on('data', (chunk: Buffer) => {
        digest.update(chunk);
        size += chunk.length;
        if (size <= order.maxBodyBytes) chunks.push(chunk);
      });
      response.on('error', () => resolve(null));
      response.on('end', () => {
        const bytes = Buffer.concat(chunks);
        const isText = size <= order.maxBodyBytes && Buffer.from(bytes.toString()).equals(bytes);
        const named: Answer['headers'] = {};
        for (const [name, value] of Object.entries(response.headers))
          named[name] = portless(Array.isArray(value) ? value.join(', ') : String(value));
        const text = isText ? portless(bytes.toString()) : `sha256:${digest.digest('hex')}`;
        resolve(response.complete ? { status: response.statusCode ?? 0, headers: named, body: text } : null);
      });
    });
    call.on('error', () => resolve(null)).end(body);
    setTimeout(() => resolve(null), order.answerMs);
  });
}

/** Some frameworks can be set to answer 200 while they are down. */
function isHealthy({ health }: Order, answer: Answer | null): boolean {
  if (!answer) return false;
  if (health === undefined) return answer.status < 500;
  return answer.status >= 200 && answer.status < 300 && !/^\s*\{\s*"status"\s*:\s*"(down|fail)"/i.test(answer.body);
}

async function main(order: Order): Promise<[exitCode: number, verdict: string]> {
  const port = await freePort();
  const env = { ...process.env, PORT: String(port), BROWSER: 'none' };
  const service = spawn('sh', ['-c', order.command], { env, stdio: ['pipe', 'inherit', 'inherit'] });
  let ended: string | undefined;
  service.on('exit', (code, signal) => {
    ended = `The service ended with ${signal ?? `status ${code}`}`;
  });

  const check: Call = { method: 'GET', path: order.health ?? '/', headers: {} };
  const deadline = Date.now() + order.seconds * 1000;
  let answer: Answer | null = null;
  while (!ended && !isHealthy(order, answer) && Date.now() < deadline) {
    await sleep(POLL_MS);
    answer = await ask(order, port, check);
  }
  if (ended) return [1, `${ended} before it was healthy.`];
  if (!isHealthy(order, answer)) {
    const seen = answer
      ? `GET ${check.path} gave ${answer.status} ${answer.body.slice(0, 300)}`
      : 'nothing answered on $PORT';
    return [TIMED_OUT, `The service failed to get healthy in ${order.seconds} seconds: ${seen}`];
  }
  const answers: (Answer | null)[] = [];
  for (const call of order.calls) answers.push(await ask(order, port, call));
  writeFileSync(order.answersFile, JSON.stringify(answers));
  await sleep(SETTLE_MS);
  return ended ? [1, `${ended} soon after it was healthy.`] : [0, 'The service is healthy.'];
}

void main(JSON.parse(readFileSync(0, 'utf8'))).then(([exitCode, verdict]) => {
  // The sandbox ends the service with this process.
  process.stdout.write(`\n${verdict}\n`, () => process.exit(exitCode));
});
