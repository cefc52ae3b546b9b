import { z } from 'zod';
import type { Agent } from '../agents/agent.ts';
import { DroverError } from '../model/errors.ts';
import { matcherOf } from '../verify/tamper/touches.ts';
import { fieldOf, LISTED_FLAWS, namesOf, withField, without } from './answer-fields.ts';
import { type Flaw, type Form, formOf, isContainer, type Schema } from './answer-form.ts';
import { jsonIn } from './json-reply.ts';
import { callable, checked, common, text } from './options.ts';
import { DATA_IS_DATA, earlierAnswers, type Prompt, paragraphs, promptText, quoted } from './prompts.ts';
import { type Answer, contextOf, noteFor } from './step-context.ts';
import type { Repo, Step } from './steps.ts';

interface AskOptions<Value> {
  prompt: Prompt;
  schema: Schema<Value>;
  /** Globs of the files to put into the prompt. The model can read others itself. */
  files?: readonly string[];
  /** Names what is invented in an answer that fits the schema, as `{ 'jobs.0.name': 'No such stage.' }`. */
  check?(answer: Value, repo: Repo): Objections | Promise<Objections>;
}

type Objections = Record<string, string> | undefined;

interface AskStep<Value> extends Step {
  /** For later steps. A partial answer lacks the fields that stayed wrong. */
  answer(repo: Repo): { partial: false; value: Value } | { partial: true; value: Partial<Value> };
}

/** An answer as far as it has come. It is kept after each round, so that a restart pays for none again. */
interface Draft {
  rounds: number;
  value?: unknown;
  flaws: Flaw[];
  broken?: string;
}

const INSTRUCTIONS = `You answer one question about a repository, and change nothing. Say only what its files show, and invent nothing.
${DATA_IS_DATA}
Your last reply is one JSON value that fits the schema, and nothing else.`;

const MAX_INPUT_LENGTH = 200_000;
const MAX_ANSWER_BYTES = 32 * 1024;

const optionsSchema = z.strictObject({
  prompt: common.prompt,
  schema: z.custom((value) => isContainer(value) || typeof value === 'function', 'Expected a schema'),
  files: z.array(text).optional(),
  check: callable.optional(),
});

/** A step whose answer is JSON, checked against a schema and handed to later steps. */
export function ask<Value = Record<string, unknown>>(name: string, options: AskOptions<Value>): AskStep<Value> {
  checked(`ask('${name}')`, optionsSchema, options);
  const form = formOf(options.schema);
  return {
    name,
    needsAgent: true,
    async run(repo) {
      const { answers } = contextOf(repo);
      if (answers.has(name)) throw new Error('An earlier step has given an answer under this name.');
      const answer = await answerFor(repo, form, options);
      answers.set(name, answer);
      if (answer.lacks.length === 0) return;
      const message = `The answer to "${name}" is partial. It lacks: ${answer.lacks.join(', ')}.`;
      repo.report({ code: 'partial-answer', message, risk: 4, needsPerson: true });
    },
    answer(repo) {
      const answer = contextOf(repo).answers.get(name);
      if (!answer) throw new Error(`The step "${name}" has not run yet.`);
      return { partial: answer.lacks.length > 0, value: structuredClone(answer.value) } as {
        partial: false;
        value: Value;
      };
    },
  };
}

async function answerFor<Value>(repo: Repo, form: Form, { prompt, files, check }: AskOptions<Value>): Promise<Answer> {
  const { supervisor, name, before, answers } = contextOf(repo);
  const question = paragraphs(
    await promptText(prompt, repo),
    ...(await inputsOf(repo, files)),
    ...earlierAnswers(answers),
    `The schema of your answer:\n${JSON.stringify(form.jsonSchema)}\nReply with data that fits it, and not with the schema.`,
  );
  const note = noteFor('work', 'answer', name, question, before);
  async function flawsOf(value: unknown): Promise<Flaw[]> {
    const flaws = await form.flawsOf(value, repo.files);
    if (Buffer.byteLength(JSON.stringify(value ?? null)) > MAX_ANSWER_BYTES)
      return [{ path: [], message: 'It is over 32 KB.' }];
    // With other flaws in it, the answer may not have the shape that `check` counts on.
    const checking = async (): Promise<Objections> =>
      check?.(structuredClone(flaws.length > 0 ? value : await form.output(value)) as Value, repo);
    const invented = await (flaws.length > 0 ? checking().catch(() => undefined) : checking());
    return [...flaws, ...Object.entries(invented ?? {}).map(([path, message]) => ({ path: path.split('.'), message }))];
  }

  const [cheap, strong] = [supervisor.agents[0], supervisor.agents.at(-1)] as [Agent, Agent];
  let draft = (await supervisor.notebook.read<Draft>(note)) ?? { rounds: 0, flaws: [{ path: [], message: '' }] };
  // The migration's `check` may have changed since.
  if (draft.rounds > 0) draft.flaws = await flawsOf(draft.value);
  for (const agent of [cheap, cheap, strong].slice(draft.rounds)) {
    let { rounds, value, flaws, broken } = draft;
    if (flaws.length === 0) break;
    const task = {
      instructions: INSTRUCTIONS,
      prompt: paragraphs(question, rounds > 0 && fixerPrompt(broken ?? '', flaws)),
    };
    const result = await supervisor.assign({
      ...task,
      agent,
      role: rounds > 0 ? 'fixer' : 'ask',
      step: name,
      tree: before,
    });
    const given = jsonIn(result.text);
    for (const { path } of flaws) value = withField(value, path, fieldOf(given, path));
    flaws = await flawsOf(value);
    await result.conclude(flaws.length > 0 ? `It lacks: ${namesOf(flaws).join(', ')}.` : 'Answered.');
    broken = (value === undefined ? supervisor.mask(result.text) : JSON.stringify(value, null, 1)).slice(
      0,
      2 * MAX_ANSWER_BYTES,
    );
    draft = { rounds: rounds + 1, value, flaws, broken };
    await supervisor.notebook.write(note, draft);
  }
  const { value, flaws } = draft;
  if (flaws.length === 0) return { value: await form.output(value), lacks: [] };
  const sound = without(value, flaws, { keepPlaces: form.hasTuples });
  return { value: sound ?? (form.jsonSchema.type === 'array' ? [] : {}), lacks: namesOf(flaws) };
}

function fixerPrompt(broken: string, flaws: readonly Flaw[]): string {
  const list = flaws.slice(0, LISTED_FLAWS).map((flaw) => `- ${namesOf([flaw])}: ${flaw.message}`);
  return paragraphs(
    quoted('An earlier answer is broken', broken),
    `Reply with JSON of the same shape in which these fields are right. Only they are taken from your reply.\n${list.join('\n')}`,
  );
}

async function inputsOf(repo: Repo, globs: readonly string[] | undefined): Promise<string[]> {
  const inputs: string[] = [];
  let length = 0;
  for (const path of globs ? repo.files.filter(matcherOf(globs)) : []) {
    const content = await repo.read(path);
    length += content.length;
    if (length > MAX_INPUT_LENGTH) {
      throw new DroverError(
        'input-too-large',
        'The files for the prompt are over 200 KB.',
        "Narrow the step's `files`.",
      );
    }
    inputs.push(quoted(`The file ${JSON.stringify(path)}`, content));
  }
  return inputs;
}
