import { z } from 'zod';
import type { Agent } from '../agents/agent.ts';
import { DroverError } from '../model/errors.ts';
import { jsonIn } from './json-reply.ts';
import { checked, text } from './options.ts';
import { DATA_IS_DATA, paragraphs, quoted } from './prompts.ts';
import { contextOf, noteFor } from './step-context.ts';
import type { Validator } from './steps.ts';
import type { Supervisor } from './supervisor.ts';

interface Verdict {
  /** `none` is no pass, and no veto either. */
  verdict: 'pass' | 'fail' | 'none';
  reason: string;
}

interface Hearing {
  agent: Agent;
  step: string;
  task: string;
  criterion: string;
  before: string;
  after: string;
}

const INSTRUCTIONS = `You review a change that somebody else made. Decide from the task and the diff whether the criterion holds. When in doubt, fail it.
${DATA_IS_DATA}
Reply with one JSON object and nothing else. It has "reason", one or two sentences, and then "verdict", which is "pass" or "fail".`;

/** A judge that saw part of a diff could not vouch for it. */
const MAX_DIFF_LENGTH = 200_000;
const TRIES = 2;
const reply = z.object({
  verdict: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['pass', 'fail'])),
  reason: z.string().catch(''),
});

/** A validator that is a model with a fresh context. It sees the task and the diff, and nothing that the agent said. */
export function judge(criterion: string): Validator {
  checked("judge(…)'s criterion", text, criterion);
  const validate: Validator = async (repo) => {
    const context = contextOf(repo);
    const { supervisor, name: step, task, before } = context;
    const agent = supervisor.judge ?? supervisor.agents.at(-1);
    if (!agent) throw new DroverError('no-agent', `"${step}" has a judge, and no agent is set.`);
    const hearing = { agent, step, task, criterion, before, after: await context.tree() };
    const { verdict, reason } = await verdictOn(supervisor, hearing);
    if (verdict === 'none') throw new DroverError('no-verdict', `The judge of "${step}" gave no verdict. ${reason}`);
    // An agent's own program, asked about its own work, lowers no risk unless it was named as the judge.
    context.judged ||= verdict === 'pass' && agent === supervisor.judge;
    return verdict === 'pass' || `A judge found that this does not hold: ${criterion} ${reason}`;
  };
  return Object.assign(validate, { needsAgent: true });
}

export async function verdictOn(supervisor: Supervisor, hearing: Hearing, tries = TRIES): Promise<Verdict> {
  const { agent, step, task, criterion, before, after } = hearing;
  const diff = await supervisor.diff(before, after);
  if (diff.length > MAX_DIFF_LENGTH) return { verdict: 'none', reason: 'The diff is over 200 KB.' };
  const prompt = paragraphs(
    quoted('The task', task),
    quoted('The diff', diff || '(empty)'),
    `The criterion: ${criterion}`,
  );
  const note = noteFor('work', 'verdict', agent.name, prompt);
  const known = await supervisor.notebook.read<Verdict>(note);
  if (known) return known;
  for (let tried = 0; tried < tries; tried++) {
    const result = await supervisor.assign({
      instructions: INSTRUCTIONS,
      prompt,
      agent,
      role: 'judge',
      step,
      tree: after,
    });
    const { data } = reply.safeParse(result.unfinished ? undefined : jsonIn(result.text));
    // A reply that says both, as when it quotes a verdict that was planted in the diff, is a veto.
    const verdict = /"verdict"\s*:\s*"fail"/i.test(result.text) ? 'fail' : data?.verdict;
    const reason = supervisor.mask(data?.reason ?? '').slice(0, 1000);
    await result.conclude(verdict ? `${verdict === 'pass' ? 'Passed' : 'Vetoed'}. ${reason}` : 'No verdict.');
    if (!verdict) continue;
    await supervisor.notebook.write(note, { verdict, reason });
    return { verdict, reason };
  }
  return { verdict: 'none', reason: 'Its replies were not the JSON that it was asked for.' };
}
