import { ask, type Repo, type Step } from 'drover';
import { hasAgent, z } from 'drover/toolkit';
import { holdsInOrder } from './account/review.ts';
import type { Todo, WorkflowStep } from './convert/items.ts';
import type { Translation } from './translate.ts';

/** What a model is asked in each phase, about the blocks that no rule converts. */
interface Questions extends Record<'extract' | 'draft' | 'review' | 'plan', Step> {
  /** The steps for each block, but for those that the review found fault with. */
  drafts(repo: Repo): Promise<Map<string, WorkflowStep[]>>;
  /** For the person who approves. */
  remarks(repo: Repo): Promise<string[]>;
}

const MAX_BLOCKS = 30;
/** A model cannot know that any other action exists, or who has taken its name. */
const KNOWN_ACTION = /^(actions|docker|aws-actions|azure|google-github-actions|hashicorp|gradle)\/[\w./-]+@v\d+$/;

const place = z.string().describe('As the block is headed, such as Jenkinsfile:12-15');
const texts = z.array(z.string());
const record = z.record(z.string().regex(/^[\w-]+$/), z.string());
const stepSchema = z.object({
  name: z.string(),
  run: z.string().optional(),
  uses: z.string().regex(KNOWN_ACTION).optional(),
  with: record.optional(),
  env: record.optional(),
});

/** `translation` is the one that no model has had a part in. */
export function questions(translation: (repo: Repo) => Promise<Translation>): Questions {
  const blocksOf = async (repo: Repo): Promise<Map<string, Todo>> => {
    const { todos, conversion } = await translation(repo);
    return new Map(
      todos
        .filter(({ isStep }) => isStep)
        .slice(0, MAX_BLOCKS)
        .map((todo) => [conversion.source.placeOf(todo), todo]),
    );
  };
  const isAsked = async (repo: Repo): Promise<boolean> => hasAgent(repo) && (await blocksOf(repo)).size > 0;
  const prompt = (task: string) => async (repo: Repo) => {
    const places = [...(await blocksOf(repo)).keys()];
    return `A Jenkinsfile is being converted to GitHub Actions. No rule converts the blocks at these lines: ${places.join(', ')}.\n${task}`;
  };
  const files = ['**/*Jenkinsfile*', 'vars/*.groovy'];
  async function strangers(blocks: readonly { place: string }[], repo: Repo): Promise<Record<string, string>> {
    const known = await blocksOf(repo);
    return Object.fromEntries(
      blocks.flatMap((block, index) => (known.has(block.place) ? [] : [[`blocks.${index}.place`, 'No such block.']])),
    );
  }

  const extract = ask('extract the scripted blocks', {
    files,
    prompt: prompt(
      'Say what each does. Set isKnown to false where that depends on code which you cannot read, such as a shared library.',
    ),
    schema: z.object({
      blocks: z.array(z.object({ place, isKnown: z.boolean(), does: z.string(), credentials: texts })),
    }),
    check: ({ blocks }, repo) => strangers(blocks, repo),
  });
  const draft = ask('draft the scripted blocks', {
    files,
    prompt: prompt(
      'For each whose work is known, write the steps that take its place. Keep every command word for word. Put no ${{ }} in `run`: give values through `env`. The credential db-pass is ${{ secrets.DB_PASS }}. Hand a value to later steps through $GITHUB_ENV. Leave out a block rather than guess.',
    ),
    schema: z.object({ blocks: z.array(z.object({ place, steps: z.array(stepSchema).min(1) })) }),
    async check({ blocks }, repo) {
      const [known, { facts }] = [await blocksOf(repo), await translation(repo)];
      const flaws = blocks.flatMap(({ place, steps }, index) => {
        const todo = known.get(place);
        const commands = facts.filter(
          ({ kind, start }) => kind === 'command' && todo && todo.start <= start && start < todo.end,
        );
        const missing = commands.find(({ pieces }) => !steps.some(({ run = '' }) => holdsInOrder(run, pieces)));
        const flaw = [
          steps.some(({ run, uses }) => Boolean(run) === Boolean(uses)) && 'A step has either run or uses.',
          steps.some(({ run, with: given }) => [run, given?.script, given?.inlineScript].join().includes('${{')) &&
            'An expression stands in run. Give it through env.',
          missing && `This command is missing: ${missing.pieces.join('…').trim().slice(0, 200)}`,
        ].find(Boolean);
        return flaw ? [[`blocks.${index}.steps`, flaw]] : [];
      });
      return { ...Object.fromEntries(flaws), ...(await strangers(blocks, repo)) };
    },
  });
  const review = ask('review the scripted blocks', {
    files,
    prompt: prompt(
      'Compare the drafted steps with the source. A block is faithful only if they do all that it does, under the same conditions, and nothing else.',
    ),
    schema: z.object({ blocks: z.array(z.object({ place, isFaithful: z.boolean(), why: z.string() })) }),
    check: ({ blocks }, repo) => strangers(blocks, repo),
  });
  const plan = ask('plan for the scripted blocks', {
    files,
    prompt: prompt(
      'List what a person must set up or decide before the drafted steps can run, beyond secrets. The list may be empty.',
    ),
    schema: z.object({ remarks: texts.max(20) }),
  });
  const whenAsked = (step: Step): Step => ({
    name: step.name,
    run: async (repo) => (await isAsked(repo)) && step.run(repo),
  });

  return {
    ...{ extract: whenAsked(extract), draft: whenAsked(draft), review: whenAsked(review), plan: whenAsked(plan) },
    async drafts(repo) {
      if (!(await isAsked(repo))) return new Map();
      const known = extract.answer(repo).value.blocks ?? [];
      const verdicts = review.answer(repo).value.blocks ?? [];
      const isSound = ({ place, steps }: { place: string; steps?: unknown }): boolean =>
        steps !== undefined &&
        known.some((block) => block.place === place && block.isKnown) &&
        verdicts.some((block) => block.place === place && block.isFaithful);
      return new Map(
        (draft.answer(repo).value.blocks ?? []).filter(isSound).map((block) => [block.place, block.steps]),
      );
    },
    remarks: async (repo) => ((await isAsked(repo)) ? (plan.answer(repo).value.remarks ?? []) : []),
  };
}
