import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Project } from '../../ecosystems/ecosystem.ts';
import { readInside } from '../../ecosystems/reports/untrusted-files.ts';
import type { CommandResult } from '../../model/command.ts';
import type { Answer, Service, ServiceRequest } from '../../model/run-time.ts';
import { shellQuoted } from '../../model/shell-word.ts';
import type { Site } from '../../workspace/site.ts';
import type { Call, Order } from './inside.ts';

export interface Start extends CommandResult {
  /** One for each request, and `null` where none came. */
  answers?: (Answer | null)[];
  /** It neither ended nor got healthy. */
  timedOut: boolean;
}

const DEFAULT_SECONDS = 60;
const ANSWER_MS = 10_000;
const MAX_BODY_BYTES = 256 * 1024;
const MAX_ANSWERS_BYTES = 128_000_000;
const TIMED_OUT = 124;

const answersSchema = z.array(
  z.object({ status: z.int(), headers: z.record(z.string(), z.string()), body: z.string() }).nullable(),
);

/** The service and its client share one sandbox, so neither needs the network. */
export async function startService(
  project: Pick<Project, 'run'>,
  site: Pick<Site, 'dir' | 'scratch'>,
  { command, health, seconds = DEFAULT_SECONDS, network, env }: Service,
  requests: readonly ServiceRequest[],
): Promise<Start> {
  const driver = join(dirname(createRequire(import.meta.url).resolve('drover/package.json')), 'dist/probe/service.cjs');
  const name = `answers-${randomUUID()}.json`;
  const order: Order = {
    ...{ command, health, seconds, calls: requests.map(callOf) },
    ...{ answerMs: ANSWER_MS, maxBodyBytes: MAX_BODY_BYTES, answersFile: join(site.scratch, name) },
  };
  const result = await project.run(`node ${shellQuoted(driver)}`, {
    ...{ network, env, mounts: [driver], input: JSON.stringify(order) },
    timeoutMs: seconds * 1000 + (requests.length + 3) * ANSWER_MS,
  });
  const answers = answersIn(await readInside(site.scratch, name, MAX_ANSWERS_BYTES));
  return {
    ...result,
    output: result.output.replaceAll(`${site.dir}/`, ''),
    answers: answers?.length === requests.length ? answers : undefined,
    timedOut: result.exitCode === TIMED_OUT || result.endedBy !== undefined,
  };
}

function callOf({ method = 'GET', path, headers = {}, body }: ServiceRequest): Call {
  if (body === undefined || typeof body === 'string') return { method, path, headers, body };
  // Of two spellings of a header, Node sends the later.
  return { method, path, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(body) };
}

/** The service could have written the file. */
function answersIn(text = ''): Start['answers'] {
  try {
    return answersSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
