import { z } from 'zod';
import { DroverError, type Problem } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { checked, common, text } from './options.ts';
import { EDITING_RULES, earlierAnswers, type Prompt, paragraphs, promptText, quoted } from './prompts.ts';
import { rungsOf } from './rungs.ts';
import { contextOf, noteFor } from './step-context.ts';
import type { Repo, Step, StepOptions } from './steps.ts';
import type { KeptTree } from './supervisor.ts';

interface AgentOptions extends StepOptions {
  prompt: Prompt;
  /** 3 by default: the cheap model, and then the strong one twice. */
  attempts?: number;
  /** The files that the work rests on. While they stay the same, an edit is tried again on a new base, at no cost. */
  inputs?: readonly string[];
}

interface Attempts {
  made: number;
  problem?: Problem;
}

/** The last edit that was not refused. A restart runs the validators on it before it pays for another. */
interface KeptEdit {
  by: string;
  tree: KeptTree;
  noticed: Finding[];
  files?: string[];
}

const schema = z.strictObject({
  ...common.step,
  prompt: common.prompt,
  attempts: z.int().min(1).max(10).optional(),
  inputs: z.array(text).min(1).optional(),
});

/** A step that an agent does. Drover runs the validators, and a failure goes back to the agent. */
export function agent(name: string, options: AgentOptions): Step {
  checked(`agent('${name}')`, schema, options);
  return { name, needsAgent: true, checks: options.validate, run: (repo) => runAgentStep(repo, options) };
}

async function runAgentStep(repo: Repo, options: AgentOptions): Promise<void> {
  const { prompt, touches, validate = [], attempts, inputs } = options;
  const context = contextOf(repo);
  const { supervisor, name, before } = context;
  context.task = await promptText(prompt, repo);
  const scope = touches && `Change only files that match: ${touches.join(', ')}`;
  const brief = paragraphs(context.task, scope, ...earlierAnswers(context.answers));
  const note = noteFor('work', 'step', name, brief, inputs ? await Promise.all(inputs.map(repo.read)) : before);
  const attemptsNote = noteFor('attempts', note, supervisor.crewId);
  /** An edit that only failed a validator is worth building on. */
  let tree = before;

  async function accept(by: string, after: string, noticed: Finding[]): Promise<Problem | undefined> {
    const vetted = await supervisor.vet({ by, before, after, scope: touches ?? 'anything' });
    if ('refusal' in vetted) return vetted.refusal;
    await supervisor.notebook.write(note, {
      by,
      noticed,
      files: vetted.work.files,
      tree: await supervisor.keep(after),
    } satisfies KeptEdit);
    tree = vetted.tree;
    context.judged = false;
    await context.switchTo(tree);
    const failure = await context.validate(validate);
    if (failure) return failure;
    if (vetted.work.files.length > 0) context.models.push({ ...vetted.work, judged: context.judged });
    for (const finding of [...vetted.findings, ...noticed]) repo.report(finding);
    return undefined;
  }

  const kept = await supervisor.notebook.read<KeptEdit>(note);
  const restore = async ({ tree: stored, files }: KeptEdit): Promise<string> => {
    const restored = await supervisor.restore(stored);
    return inputs && files ? context.treeWith(restored, files) : restored;
  };
  const rejected = kept && (await accept(kept.by, await restore(kept), kept.noticed));
  if (kept && !rejected) return;
  const earlier = await supervisor.notebook.read<Attempts>(attemptsNote);
  let { made = 0, problem = rejected } = earlier ?? {};
  const rungs = rungsOf(supervisor.agents, attempts);
  for (const agent of rungs.slice(made)) {
    const state = tree === before ? 'Its edits were undone' : 'The files are as the last sound attempt left them';
    const feedback =
      problem && quoted(`An earlier attempt was not accepted. ${state}. The reason`, supervisor.mask(problem.message));
    const task = { instructions: EDITING_RULES, prompt: paragraphs(brief, feedback) };
    const result = await supervisor.assign({ ...task, agent, role: 'step', step: name, tree });
    await supervisor.notebook.write(attemptsNote, { made: ++made } satisfies Attempts);
    // Validators may not notice work that is half done.
    problem = result.unfinished
      ? { code: 'agent-unfinished', message: `The agent did not finish: ${result.unfinished}` }
      : await accept(agent.name, result.tree, result.noticed);
    await result.conclude(problem?.message ?? 'Accepted.');
    if (!problem) return;
    await supervisor.notebook.write(attemptsNote, {
      made,
      problem: { code: problem.code, message: problem.message },
    } satisfies Attempts);
  }
  const tries = rungs.length === 1 ? 'its one attempt' : `${rungs.length} attempts`;
  throw new DroverError(
    problem?.code ?? 'agent-unfinished',
    `The step "${name}" was not done in ${tries}. ${problem?.message ?? 'The last was interrupted.'}`,
    'Read what the agent did: drover show {row} --transcript. To try again: drover retry {row}',
  );
}
