import pLimit from 'p-limit';
import { type Leash, type Report, Throttled, type ToolResult } from '../agents/agent.ts';
import type { Board } from '../board/board.ts';
import type { Account } from '../board/ledger.ts';
import type { Project } from '../ecosystems/ecosystem.ts';
import { ending, observation, usageOf } from '../integrations/agent-spans.ts';
import type { Secrets } from '../integrations/secrets.ts';
import type { Span } from '../integrations/tracing.ts';
import type { Assignment } from '../migration/supervisor.ts';
import { DroverError, messageOf } from '../model/errors.ts';
import { Interrupted, later } from '../model/outcome.ts';
import type { TranscriptEntry } from '../model/spend.ts';
import { admitted, overBudget } from './admission.ts';
import { type Access, toolsFor } from './tools.ts';

interface Surroundings extends Pick<Leash, 'isolated' | 'signal'> {
  shell: Project['run'];
  board: Pick<Board, 'ledger' | 'runs'>;
  account: Account;
  stage: string;
  access: Access;
  secrets: Secrets;
  span: Span;
}

interface Run extends Report {
  record(entry: TranscriptEntry): Promise<void>;
  conclude(outcome: string): Promise<void>;
}

/** These end one run, and the next attempt may follow. A budget ends the row. */
const MAX_TURNS = 40;
const MAX_MINUTES = 15;
const HEARTBEAT_MS = 2000;
const MAX_ENTRY_LENGTH = 256 * 1024;

class RunEnded extends Error {}

/** Runs one agent on one task. Its limits, its transcript and its spans are kept here, where it cannot reach them. */
export async function runOnLeash(assignment: Omit<Assignment, 'tree'>, around: Surroundings): Promise<Run> {
  const { agent, role, step, instructions } = assignment;
  const { board, account, stage, secrets } = around;
  const about = { stage, step, role, agent: agent.name };
  const run = await admitted(() => board.ledger.startRun(account, about, MAX_MINUTES * 60_000), around.signal);

  const started = performance.now();
  const elapsed = (): number => Math.round(performance.now() - started);
  const timeUp = new AbortController();
  const cap = run.endsAt && overBudget({ ...run.endsAt, spent: run.endsAt.limit });
  const timer = setTimeout(() => timeUp.abort(cap ?? new RunEnded(`It used its ${MAX_MINUTES} minutes.`)), run.ms);
  const heartbeat = setInterval(() => board.ledger.spendTime(run.id, elapsed()).catch(() => {}), HEARTBEAT_MS);
  const signal = AbortSignal.any([around.signal, timeUp.signal]);

  const safe = (text: string): string => secrets.mask(text).slice(0, MAX_ENTRY_LENGTH);
  const conclude = (outcome: string): Promise<void> => board.runs.conclude(run.id, safe(outcome).slice(0, 2000));
  function record(entry: TranscriptEntry): Promise<void> {
    const tool = entry.type === 'tool' && { name: safe(entry.name), input: safe(entry.input) };
    return board.runs.append(run.id, { ...entry, ...tool, text: safe(entry.text) });
  }

  const prompt = secrets.maskKnown(assignment.prompt);
  const span = around.span.child(
    role === step ? role : `${role} ${step}`,
    observation('agent', { input: prompt, 'gen_ai.agent.name': agent.name }),
  );
  // An agent's own program ends by a time limit rather than by the signal, which would lose its output.
  const shell: Leash['shell'] = (command, { patient, ...options }) =>
    around.shell(command, { ...options, ...(patient ? { timeoutMs: run.ms - elapsed() + 50 } : { signal }) });
  const tools = [...toolsFor(around.access, shell), ...(assignment.tools ?? [])];
  const inTurn = pLimit(1);
  let turns = 0;

  async function use(name: string, given: unknown): Promise<ToolResult> {
    const input = typeof given === 'string' ? given : JSON.stringify(given ?? null);
    const tool = tools.find((candidate) => candidate.name === name);
    const call = span.child(
      `tool ${tool?.name ?? 'unknown'}`,
      observation('tool', { input, 'gen_ai.tool.name': name }),
    );
    const unknown = {
      text: `There is no such tool. There are: ${tools.map((each) => each.name).join(', ')}.`,
      failed: true,
    };
    const result = await (tool?.use(given).catch(ending(call)) ?? unknown);
    call.end({ 'langfuse.observation.output': result.text }, result.failed ? 'The tool failed.' : undefined);
    await record({ type: 'tool', name, input, ...result });
    return { ...result, text: secrets.maskKnown(result.text) };
  }

  const reserve: Leash['reserve'] = async (model, most) => {
    if (turns >= MAX_TURNS) throw new RunEnded(`It used its ${MAX_TURNS} turns.`);
    const id = await admitted(() => board.ledger.reserve(account, run.id, model, most), signal);
    turns++;
    const call = span.child(`model ${model}`, observation('generation', { 'gen_ai.request.model': model }));
    return {
      async settle({ charge, reply, error }) {
        if (!charge) turns--;
        await board.ledger.settle(account, id, charge);
        call.end({ ...(charge && usageOf(charge)), 'langfuse.observation.output': reply }, error);
        if (reply) await record({ type: 'reply', text: reply });
        if (error) await record({ type: 'error', text: error });
      },
    };
  };

  try {
    await record({ type: 'prompt', text: `${instructions}\n\n${prompt}` });
    const { isolated } = around;
    const leash: Leash = { tools, shell, isolated, reserve, signal, use: (name, input) => inTurn(use, name, input) };
    const { text, unfinished } = await agent.run({ instructions, prompt }, leash).catch((error: unknown): Report => {
      if (error instanceof RunEnded) return { text: '', unfinished: error.message };
      throw error;
    });
    span.end({ 'langfuse.observation.output': text }, unfinished);
    await conclude(unfinished ?? 'It finished, and its work was not yet judged.');
    return { text: secrets.maskKnown(text), unfinished: unfinished && safe(unfinished), record, conclude };
  } catch (error) {
    const message = safe(messageOf(error));
    span.end({}, message);
    await conclude(message);
    if (error instanceof Throttled) throw new Interrupted(later(error.until, message));
    throw error instanceof DroverError ? new DroverError(error.code, message, error.next) : error;
  } finally {
    clearTimeout(timer);
    clearInterval(heartbeat);
    await board.ledger.endRun(run.id, elapsed());
  }
}
