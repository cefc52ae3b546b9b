import type { Problem } from './errors.ts';
import type { Baseline, Change, Checks, Evidence, Eyesight } from './evidence.ts';
import type { Risk } from './finding.ts';
import type { PullRequestCell, RevertOrder } from './pull-request.ts';
import type { HandOver } from './repair.ts';

export const STATUSES = [
  ...['blocked', 'queued', 'baselined', 'verified', 'open', 'green', 'merged', 'reverted'],
  ...['review', 'stuck', 'skipped', 'closed', 'done'],
] as const;
export type Status = (typeof STATUSES)[number];

/** A row with one of these goes on by itself. */
export const MOVING: readonly Status[] = ['queued', 'baselined', 'verified', 'open', 'green'];
/** Nothing more is to be done for a row with one of these. */
export const FINISHED: readonly Status[] = ['merged', 'reverted', 'skipped', 'closed', 'done'];

export interface Reason extends Problem {
  /** Where `approve` or `retry` puts the row. */
  resumeAt?: Status;
  /** The hash of what a review asks about. */
  question?: string;
  /** The cause lies outside the row, in a flag or a working tree, so each run asks afresh. */
  recheck?: boolean;
  /** What the cells that came with a question held before it. They go back to that if the row goes on unapproved. */
  unasked?: { cells: Record<string, unknown>; evenIfApproved?: true };
}

export interface RiskReason {
  code: string;
  level: Risk;
  message: string;
}

/** The cells that Drover's own stages read and write. */
export interface Cells {
  /** The default branch, and the commit that the change is made on. */
  base: { branch: string; commit: string };
  /** What the gates did on the base commit. */
  baseline: Baseline;
  /** Whether the baseline's tests could have seen a break. */
  eyesight: Eyesight;
  /** Its `head`, its `files` with the `path` and the lines `added` and `removed`, and its `diff` as an attachment. */
  change: Change;
  /** The gates on the change, compared with the baseline. */
  evidence: Evidence;
  /** What was tried on a stuck row, for the person who takes it over. */
  handOver: HandOver;
  branch: string;
  /** The pull request, or the pushed branch where there is no forge. */
  pr: PullRequestCell;
  /** The commit that the forge shows on the branch. */
  head: string;
  /** The second green: CI, or the gates on a fresh checkout. */
  checks: Checks;
  risk: Risk;
  riskReasons: RiskReason[];
  /** The hashes of the questions that a person has approved. */
  approved: string[];
  /** The commit on its way to the default branch, recorded first so that a restart finishes the merge. */
  merging: string;
  /** Why the merged change is to be taken back. */
  revertOrder: RevertOrder;
  /** What models have cost for this row. */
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

/** The row whose change this one takes back, if it is a revert. */
export function revertedBy({ kind, key }: RowIdentity): number | undefined {
  return (kind === 'revert' && Number(/^revert-(\d+)$/.exec(key)?.[1])) || undefined;
}

/** The number of the pull request, if this row only repairs one that somebody else opened. */
export function adoptedBy({ kind, key }: RowIdentity): number | undefined {
  return (kind === 'repair' && Number(/^pr-(\d+)$/.exec(key)?.[1])) || undefined;
}

/** Whether the row carries the migration's own change, and so is part of its rollout. */
export const isChange = (row: RowIdentity): boolean => !revertedBy(row) && !adoptedBy(row);

/** Whether its change was reverted, or is about to be. */
export const isTakenBack = ({ status, revertOrder }: Row): boolean =>
  status === 'reverted' || (revertOrder !== undefined && !revertOrder.declined);

/** It came to a good end, and nobody had to steer it there. */
export const neededNobody = (status: Status, steered: boolean): boolean =>
  !steered && (status === 'merged' || status === 'done' || status === 'skipped');

/** What people call a target: `acme/billing` on a server, and the folder's name on this machine. */
export function repositoryName(target: string): string {
  const remote = /^(?:(?!file:)[a-z+]+:\/\/[^/]+\/|[\w.-]+@[\w.-]+:\/?)(.+)$/i.exec(target)?.[1];
  return (remote ?? target.slice(target.lastIndexOf('/') + 1)).replace(/\.git$/, '') || target;
}

/** A person may have set the cell, to a list or to names with commas. */
export function ownersOf({ owners }: Row): string[] {
  const named = typeof owners === 'string' ? owners.split(',') : Array.isArray(owners) ? owners : [];
  return named.flatMap((owner) => (typeof owner === 'string' && owner.trim()) || []);
}

export function branchOf(row: RowIdentity & Partial<Pick<Cells, 'branch'>>): string {
  const { migration, key, branch } = row;
  if (branch && adoptedBy(row)) return branch;
  return key ? `drover/${migration}--${key}` : `drover/${migration}`;
}

/** Says that the row must hold these cells, which a stage's `picks` or the row's status guarantee. */
export function cellsOf<Name extends keyof Cells>(row: Row, ...names: Name[]): Pick<Cells, Name> {
  const missing = names.filter((name) => row[name] === undefined);
  if (missing.length > 0) throw new Error(`Row ${row.id} is ${row.status} and has no ${missing.join(', ')}.`);
  return row as unknown as Pick<Cells, Name>;
}

/** Of a cell that merging requires. People type words, and any text would otherwise count as a yes. */
export const saysNo = (value: unknown): boolean =>
  !value || (typeof value === 'string' && /^\s*(no?|false)[\s.!]*$/i.test(value));
