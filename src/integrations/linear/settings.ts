import { z } from 'zod';

/** How far a ticket's row has come, in the words of a workflow. */
export type Phase = 'started' | 'review' | 'done';

export interface LinearSettings {
  /** Open tickets with this label become rows. */
  label: string;
  /** A team's key, such as `ENG`. By default every team that the API key can see. */
  team?: string;
  /** What a ticket may name, written like targets. None of these gets a row until a ticket names it. */
  repositories: readonly string[];
  /** The name of the workflow state for a phase, or `false` to leave the ticket where it is. */
  states?: Partial<Record<Phase, string | false>>;
  /** Lets the merge policy land a ticket's change that no person has approved. */
  mergeUnreviewed?: boolean;
}

const name = z.string().trim().min(1).max(255);
const state = z.union([name, z.literal(false)], "Expected a state's name, or false").optional();
const REPOSITORIES = 'Expected the repositories that tickets may name, such as ["github:acme/*"]';

export const linearSchema = z.strictObject({
  label: name,
  team: name.optional(),
  repositories: z.array(z.string().trim().min(1), REPOSITORIES).min(1, REPOSITORIES),
  states: z.strictObject({ started: state, review: state, done: state }).optional(),
  mergeUnreviewed: z.boolean().optional(),
});
