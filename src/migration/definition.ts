import semver from 'semver';
import { z } from 'zod';
import { type AgentSpec, agentSpecSchema } from '../agents/spec.ts';
import { type LinearSettings, linearSchema } from '../integrations/linear/settings.ts';
import { LANGUAGES, type Language } from '../model/language.ts';
import { isChange, type Row, STATUSES } from '../model/row.ts';
import type { Budget } from '../model/spend.ts';
import type { Stage } from '../model/stage.ts';
import { type Gates, gateCommandsOf, gateSettingsOf } from './gates.ts';
import { gatesSchema, kindGatesSchema } from './gates-schema.ts';
import { type Habits, habitFields } from './habits.ts';
import { callable, checked, common, text } from './options.ts';
import type { RepoReader, Step, Validator } from './steps.ts';

export interface Migration extends Habits {
  /** Names the rows, and their branch `drover/<name>`. */
  name: string;
  /** The subject of the commit, and the title of the pull request. The name by default. */
  title?: string;
  /** Why the change is made, as Markdown, for those who review it. */
  description?: string;
  /** Used when the command line names none. `waitsFor` names targets that come earlier in the list. */
  targets?: readonly (string | { target: string; waitsFor?: readonly string[] })[];
  /** Takes rows from tickets, beside those of the targets. */
  linear?: LinearSettings;
  /** The Node of the baseline and the Node of the change. Each is by default the one that its commit pins. */
  node?: { from?: string; to?: string };
  /** The languages whose projects are installed and gated. By default all that a repository has. */
  ecosystems?: readonly Language[];
  /** A cheap look that spares a repository its baseline. `false` or a reason skips the row. */
  applies?(repo: RepoReader): boolean | string | Promise<boolean | string>;
  /** They run in order on the base commit, and make one commit. */
  steps: readonly Step[];
  /** Those that are not named are found in the repository. */
  gates?: Gates;
  /** What mends a regression, and what that may cost. */
  repair?: RepairSettings;
  /** Validators that the finished change must pass, after every repair and before it is published. */
  checkpoint?: readonly Validator[];
  /** They get a row before Drover's own move it on. */
  stages?: readonly Stage[];
  /** What a row of each kind does, in place of the fields above. */
  kinds?: Readonly<Record<string, (row: Row) => RowKind>>;
}

interface RepairSettings extends Budget {
  /** Folders of skills, from the migration's own. They come before Drover's, and replace those of the same name. */
  skills?: string | readonly string[];
  /** How many fixes may be tried against the gates of one row. 0 turns rules off. */
  maxTrials?: number;
  /** Cheapest first. They repair, and they do the `agent` and `ask` steps. */
  agents?: readonly AgentSpec[];
  /** By default the last of the agents that is no `command:`. With `false`, no judge sees a repair. */
  judge?: AgentSpec | false;
  /** How often agents may try to repair one row. */
  maxAttempts?: number;
  /** Globs of the files that a model's repair may change. */
  touches?: readonly string[];
  /** `false` neither remembers fixes nor tries those that are remembered. */
  remember?: boolean;
  /** The caps of one row. Those beside it are the whole migration's. */
  perRow?: Budget;
}

export interface RowKind extends Pick<Migration, 'title' | 'description' | 'steps' | 'gates'> {
  /** The folders whose projects and Maven modules are gated. By default all. */
  scope?: readonly string[];
  /** The gates of the scope also vouch for edits outside it. Such an edit otherwise calls for a person. */
  vouchesForAll?: boolean;
  /** Steps on top of the finished change, which are never published. The gates must not regress with them either. */
  rehearsal?: { when: string; steps: readonly Step[] };
  /** `false` hands a regression to a person, with no rule or agent tried. */
  repair?: false;
  /** It undoes harm, so like a revert it merges once it is green, whatever the policy, the pause or the calendar. */
  urgent?: boolean;
}

export function kindOf({ kinds = {} }: Migration, row: Row): RowKind | undefined {
  const kind = Object.hasOwn(kinds, row.kind) ? kinds[row.kind]?.(row) : undefined;
  if (kind?.gates) checked(`\`gates\` of the kind "${row.kind}"`, kindGatesSchema, kind.gates);
  return kind;
}

/** Whether pauses, waves and caps hold for the row. */
export const takesTurns = (migration: Migration, row: Row): boolean => isChange(row) && !kindOf(migration, row)?.urgent;

export const DEFAULT_MAX_RISK = 2;
export const MAX_AGENTS = 10;

const name = z
  .string()
  .regex(/^[a-z0-9]+([._-][a-z0-9]+)*$/i, 'Use letters and digits, joined by - _ or .')
  .max(100);
const range = text.refine((value) => semver.validRange(value) !== null, 'Expected a version or a range, such as "22"');
const status = z.enum(STATUSES);
const cap = z.number().min(0).optional();
const budget = { maxUsd: cap, maxTokens: cap, maxTurns: cap, maxMinutes: cap };

const stageSchema = z
  .strictObject({
    name: text,
    picks: z.looseObject({
      status: z.union([status, z.array(status).min(1)], `Expected one or more of ${STATUSES.join(', ')}`),
    }),
    writes: z.array(text),
    requiredForMerge: z.array(text).optional(),
    publishes: z.boolean().optional(),
    everyMs: z.number().min(100).optional(),
    run: callable,
  })
  .refine(({ writes, requiredForMerge = [] }) => requiredForMerge.every((cell) => writes.includes(cell)), {
    message: 'A stage must write the cells that it requires',
    path: ['requiredForMerge'],
  });

const schema = z.strictObject({
  name,
  title: text.optional(),
  description: text.max(10_000).optional(),
  targets: z.array(z.union([text, z.strictObject({ target: text, waitsFor: z.array(text).optional() })])).optional(),
  linear: linearSchema.optional(),
  node: z.strictObject({ from: range.optional(), to: range.optional() }).optional(),
  ecosystems: z.array(z.enum(LANGUAGES)).min(1).optional(),
  applies: callable.optional(),
  steps: z.array(
    z.strictObject({
      name: text,
      run: callable,
      needsAgent: z.boolean().optional(),
      checks: common.step.validate,
      answer: callable.optional(),
      ...common.step,
    }),
  ),
  gates: gatesSchema.optional(),
  repair: z
    .strictObject({
      skills: z.union([text, z.array(text)]).optional(),
      maxTrials: z.int().min(0).max(50).optional(),
      agents: z.array(agentSpecSchema).max(MAX_AGENTS).optional(),
      judge: z.union([agentSpecSchema, z.literal(false)]).optional(),
      maxAttempts: z.int().min(0).max(10).optional(),
      touches: common.step.touches,
      remember: z.boolean().optional(),
      perRow: z.strictObject(budget).optional(),
      ...budget,
    })
    .optional(),
  checkpoint: z.array(callable).optional(),
  ...habitFields,
  stages: z.array(stageSchema).optional(),
  kinds: z.record(text, callable).optional(),
});

const keepsTicketsInLinear = ({ linear, monday }: z.infer<typeof schema>): boolean =>
  !(linear && monday?.cells?.includes('ticket'));
const TICKET_MIRRORED = { message: 'With `linear`, the cell `ticket` is edited only there', path: ['monday', 'cells'] };

function hasRequests({ gates, kinds }: z.infer<typeof schema>): boolean {
  const { behaviour } = (gates ?? {}) as Gates;
  return !behaviour || behaviour.requests !== undefined || kinds !== undefined;
}
const NO_REQUESTS = { message: 'Expected requests', path: ['gates', 'behaviour'] };

/** Checks a definition, and gives it back. */
export function defineMigration(migration: Migration): Migration {
  checked(
    'The migration',
    schema.refine(keepsTicketsInLinear, TICKET_MIRRORED).refine(hasRequests, NO_REQUESTS),
    migration,
  );
  return migration;
}

export function requiredCellsOf({ stages = [] }: Pick<Migration, 'stages'>): string[] {
  return stages.flatMap((stage) => stage.requiredForMerge ?? []);
}

/** The first part of a migration that cannot do without an agent. */
export function partNeedingAgent({ steps, checkpoint = [], merge, watch }: Migration): string | undefined {
  const judges = (validators: readonly Validator[]): boolean => validators.some((each) => 'needsAgent' in each);
  const step = steps.find(({ needsAgent, validate = [] }) => needsAgent || judges(validate));
  if (step) return `The step "${step.name}"`;
  if (judges(checkpoint)) return 'The checkpoint';
  return merge?.review === 'judge' ? '`merge.review`' : watch?.investigate && '`watch.investigate`';
}

/** A migration that says how to install or to test has spoken for the whole repository, so no other project is sought. */
export function languagesOf(migration: Migration): readonly Language[] {
  const { install, test } = gateSettingsOf(migration);
  const ownWay = [install, test].some((gate) => gate === false || gate?.command);
  return migration.ecosystems ?? (ownWay ? [] : LANGUAGES);
}

/** The shell commands that judge a change, or run after a model. */
export function commandsOf(migration: Migration): string[] {
  const inSteps = migration.steps.flatMap(({ run, validate = [], checks = [] }) => [run, ...validate, ...checks]);
  return [
    ...gateCommandsOf(migration),
    ...[...inSteps, ...(migration.checkpoint ?? [])].flatMap((each) => ('shell' in each ? String(each.shell) : [])),
  ];
}
