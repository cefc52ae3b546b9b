import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DroverError } from '../../model/errors.ts';
import type { Agent, Leash, Report, Task, ToolResult } from '../agent.ts';
import { call } from '../metered/call.ts';
import type { Model } from '../metered/model.ts';
import type { Outgoing } from '../metered/post.ts';
import { useTool } from '../use-tool.ts';
import { openGateway } from './gateway.ts';
import { readMessage } from './read-message.ts';
import { INSTALL, loadSdk, type Sdk } from './sdk.ts';
import { runSession } from './session.ts';

/** Why Drover ended a run before Claude Code did. */
type Ending = { error: unknown } | { unfinished?: string };

/** Claude Code with no tool of its own. All that it does comes back here, as a request or as a tool call. */
export async function claudeCodeAgent(model: Model, dir: string): Promise<Agent> {
  const sdk = await loadSdk([dirname(fileURLToPath(import.meta.url)), dir]);
  return { name: model.name, kind: 'claude-code', run: (task, leash) => run(sdk, model, task, leash) };
}

async function run(sdk: Sdk, model: Model, task: Task, leash: Leash): Promise<Report> {
  leash.signal.throwIfAborted();
  const over = new AbortController();
  const { signal } = over;
  let ending: Ending | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let lastWords: string | undefined;
  let toolCalls = 0;

  function end(why: Ending): undefined {
    if (signal.aborted) return;
    ending = why;
    over.abort('error' in why ? why.error : undefined);
  }

  /** One thing at a time. An error ends the run, as Claude Code would show it to the model and carry on. */
  function inTurn<T>(work: () => Promise<T>): Promise<T | undefined> {
    const done = queue.then(() => (signal.aborted ? undefined : work())).catch((error) => end({ error }));
    queue = done;
    return done;
  }

  async function forward(request: Outgoing): Promise<string | undefined> {
    const outcome = await call(model, { reserve: leash.reserve.bind(leash), signal }, request, readMessage);
    if ('unfinished' in outcome) return end(outcome);
    const { text, unfinished, stream } = outcome.reply;
    lastWords = text;
    toolCalls = 0;
    // With no tools, the first reply is the answer. Claude Code would ask again after an empty one.
    return unfinished || leash.tools.length === 0 ? end({ unfinished }) : stream;
  }

  async function use(name: string, input: unknown): Promise<ToolResult> {
    return (await inTurn(() => useTool(leash, name, input, toolCalls++))) ?? { text: 'Stopped.', failed: true };
  }

  const gateway = await openGateway(model, (request) => inTurn(() => forward(request)));
  const abort = (): void => end({ error: leash.signal.reason });
  leash.signal.addEventListener('abort', abort);
  let trouble: string | undefined;
  try {
    leash.signal.throwIfAborted();
    trouble = await runSession(sdk, { model, task, gateway, tools: leash.tools, use, signal });
  } finally {
    leash.signal.removeEventListener('abort', abort);
    over.abort(new Error('Claude Code has ended.'));
    gateway.close();
    // Nothing may be left unsettled, and no tool may still be writing, once the run has returned.
    await queue;
  }
  if (ending && 'error' in ending) throw ending.error;
  if (!ending && lastWords === undefined) {
    const cause = `Claude Code ended before it had a reply from the model. ${trouble ?? ''}`.trim();
    throw new DroverError('agent-failed', cause, `Use anthropic/${model.id}, or install the SDK again. ${INSTALL}`);
  }
  const unfinished = ending ? ending.unfinished : trouble && `Claude Code stopped: ${trouble}`;
  return { text: lastWords ?? '', ...(unfinished && { unfinished }) };
}
