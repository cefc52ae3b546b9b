import type { Problem } from './errors.ts';
import type { Baseline, Change, Checks, Evidence, Eyesight } from './evidence.ts';
import type { Risk } from './finding.ts';
import type { HandOver } from './repair.ts';

export const STATUSES = [
  ...['blocked', 'queued', 'baselined', 'verified', 'open', 'green', 'merged', 'reverted'],
  ...['review', 'stuck', 'skipped', 'closed', 'done'],
] as const;
export type Status = (typeof STATUSES)[number];

export interface Reason extends Problem {
  /** Where `approve` or `retry` puts the row. */
  resumeAt?: Status;
  /** The hash of what a review asks about. */
  question?: string;
  /** The cause lies outside the row, in a flag or a working tree, so each run asks afresh. */
  recheck?: boolean;
}

export interface RiskReason {
  code: string;
  level: Risk;
  message: string;
}

/** The cells that Drover's own stages read and write. */
export interface Cells {
  base: { branch: string; commit: string };
  baseline: Baseline;
  eyesight: Eyesight;
  change: Change;
  evidence: Evidence;
  handOver: HandOver;
  branch: string;
  /** Where people find the pull request, and the last commit that Drover put there. */
  pr: { address: string; published: string };
  /** The commit that the forge shows on the branch. */
  head: string;
  checks: Checks;
  risk: Risk;
  riskReasons: RiskReason[];
  /** The hashes of the questions that a person has approved. */
  approved: string[];
  /** The commit on its way to the default branch, recorded first so that a restart finishes the merge. */
  merging: string;
  costUsd: number;
}

export interface RowIdentity {
  id: number;
  migration: string;
  /** An absolute path or a URL. */
  target: string;
  /** Tells apart several rows of one target. Empty for the target's own row. */
  key: string;
  kind: string;
}

/** A cell that was never written is absent. Cells of added stages and of people appear under their own names. */
export interface Row extends RowIdentity, Partial<Cells> {
  status: Status;
  reason?: Reason;
  [cell: string]: unknown;
}

/** Cells to write. `null` clears one. */
export type Patch = { status?: Status; reason?: Reason } & { [Name in keyof Cells]?: Cells[Name] | null } & {
  [cell: string]: unknown;
};

export interface NewRow {
  target: string;
  key?: string;
  kind?: string;
  /** Ids of rows that must land first. */
  waitsFor?: readonly number[];
}

export const IDENTITY_FIELDS: readonly string[] = ['id', 'migration', 'target', 'key', 'kind'];

/** These hold for one head and base, and lapse with them. */
export const VERDICT_CELLS: readonly string[] = [
  'evidence',
  'handOver',
  'checks',
  'risk',
  'riskReasons',
  'approved',
  'merging',
];

export function branchOf({ migration, key }: RowIdentity): string {
  return key ? `drover/${migration}--${key}` : `drover/${migration}`;
}

/** Says that the row must hold these cells, which a stage's `picks` or the row's status guarantee. */
export function cellsOf<Name extends keyof Cells>(row: Row, ...names: Name[]): Pick<Cells, Name> {
  const missing = names.filter((name) => row[name] === undefined);
  if (missing.length > 0) throw new Error(`Row ${row.id} is ${row.status} and has no ${missing.join(', ')}.`);
  return row as unknown as Pick<Cells, Name>;
}
