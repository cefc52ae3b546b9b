import semver from 'semver';
import { z } from 'zod';
import type { Grant } from '../model/command.ts';
import { DroverError } from '../model/errors.ts';
import { GATE_KINDS, type GateKind } from '../model/evidence.ts';
import type { Risk } from '../model/finding.ts';
import { STATUSES } from '../model/row.ts';
import type { Stage } from '../model/stage.ts';
import type { GateSettings } from '../verify/run-gates.ts';
import type { RepoReader, Step } from './steps.ts';

export interface Migration {
  name: string;
  /** The subject of the commit. The name by default. */
  title?: string;
  /** Used when the command line names none. `waitsFor` names targets that come earlier in the list. */
  targets?: readonly (string | { target: string; waitsFor?: readonly string[] })[];
  /** The Node of the baseline and the Node of the change. Each is by default the one that its commit pins. */
  node?: { from?: string; to?: string };
  /** A cheap look that spares a repository its baseline. `false` or a reason skips the row. */
  applies?(repo: RepoReader): boolean | string | Promise<boolean | string>;
  steps: readonly Step[];
  /** A command, `false` to leave the gate out, or what the gate may reach. Gates not named are found. */
  gates?: Partial<Record<GateKind, string | false | (Grant & { command?: string })>>;
  repair?: {
    /** Folders of skills, from the migration's own. They come before Drover's, and replace those of the same name. */
    skills?: string | readonly string[];
    /** How many fixes may be tried against the gates of one row. 0 turns rules off. */
    maxTrials?: number;
  };
  merge?: { auto?: boolean; maxRisk?: Risk };
  stages?: readonly Stage[];
}

export const DEFAULT_MAX_RISK = 2;

const callable = z.custom((value) => typeof value === 'function', 'Expected a function');
const text = z.string().trim().min(1);
const name = z
  .string()
  .regex(/^[a-z0-9]+([._-][a-z0-9]+)*$/i, 'Use letters and digits, joined by - _ or .')
  .max(100);
const range = text.refine((value) => semver.validRange(value) !== null, 'Expected a version or a range, such as "22"');
const grant = { network: z.boolean().optional(), env: z.array(z.string().regex(/^[A-Za-z_]\w*$/)).optional() };
const status = z.enum(STATUSES);

const stageSchema = z
  .strictObject({
    name: text,
    picks: z.looseObject({ status: z.union([status, z.array(status).min(1)]) }),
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
  targets: z.array(z.union([text, z.strictObject({ target: text, waitsFor: z.array(text).optional() })])).optional(),
  node: z.strictObject({ from: range.optional(), to: range.optional() }).optional(),
  applies: callable.optional(),
  steps: z.array(
    z.strictObject({
      name: text,
      run: callable,
      touches: z.array(text).optional(),
      validate: z.array(callable).optional(),
    }),
  ),
  gates: z
    .partialRecord(
      z.enum(GATE_KINDS),
      z.union([text, z.literal(false), z.strictObject({ command: text.optional(), ...grant })]),
    )
    .optional(),
  repair: z
    .strictObject({ skills: z.union([text, z.array(text)]).optional(), maxTrials: z.int().min(0).max(50).optional() })
    .optional(),
  merge: z.strictObject({ auto: z.boolean().optional(), maxRisk: z.int().min(1).max(5).optional() }).optional(),
  stages: z.array(stageSchema).optional(),
});

export function defineMigration(migration: Migration): Migration {
  const { error } = schema.safeParse(migration);
  if (error) throw new DroverError('bad-migration', `The migration is not valid.\n${z.prettifyError(error)}`);
  return migration;
}

export function gateSettingsOf({ gates = {} }: Migration): GateSettings {
  const entries = Object.entries(gates).map(([kind, gate]) => [
    kind,
    typeof gate === 'string' ? { command: gate } : gate,
  ]);
  return Object.fromEntries(entries);
}
