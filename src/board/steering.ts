import { DroverError } from '../model/errors.ts';
import { IDENTITY_FIELDS, isChange, type Patch, type Row, type Status } from '../model/row.ts';

export const COMMANDS = ['retry', 'approve', 'reject', 'skip'] as const;
export type Command = (typeof COMMANDS)[number];

/** What merging rests on is measured, never asserted. */
export const OWN_CELLS = [
  ...['base', 'baseline', 'eyesight', 'change', 'evidence', 'handOver', 'checks', 'head', 'branch', 'pr'],
  ...['riskReasons', 'approved', 'merging', 'revertOrder', 'reason', 'costUsd'],
];
const CELL_NAME = /^[A-Za-z][\w-]{0,63}$/;
const MAX_VALUE_LENGTH = 64 * 1024;
const MAX_VALUE_DEPTH = 100;

const COMMAND_FOR_STATUS: Partial<Record<Status, Command>> = { queued: 'retry', closed: 'reject', skipped: 'skip' };

function refuse(message: string, next?: string): never {
  throw new DroverError('refused', message, next);
}

/** What a person's command does to a row. */
export function commandPatch(row: Row, command: Command, person: string): Patch {
  const { id, status, reason } = row;
  if (status === 'merged' || status === 'reverted') refuse(`Row ${id} is already ${status}.`);
  if (row.merging && status === 'green')
    refuse(`Row ${id} is being merged.`, 'Run the migration again to finish that.');
  // A row that waits for others must still do so when it is skipped or rejected, and then retried.
  const blocked = status === 'blocked' || reason?.resumeAt === 'blocked';
  const resumeAt = blocked ? 'blocked' : undefined;
  // Somebody may have reopened the pull request since Drover saw it closed, and this "no" is the later word.
  const pr = row.pr?.closed ? { ...row.pr, closed: undefined } : undefined;
  switch (command) {
    case 'skip':
      return {
        pr,
        status: 'skipped',
        reason: { code: 'skipped-by-person', message: `Skipped by ${person}.`, resumeAt },
      };
    case 'reject':
      return { pr, status: 'closed', reason: { code: 'rejected', message: `Rejected by ${person}.`, resumeAt } };
    case 'retry':
      if (status === 'blocked') refuse(`Row ${id} waits for other rows.`, `See which with: drover show ${id}`);
      return { status: (status === 'stuck' ? reason?.resumeAt : resumeAt) ?? 'queued' };
    case 'approve':
      if (status === 'stuck') {
        refuse(
          `Row ${id} is stuck (${reason?.code}), and no approval waives that.`,
          `Repair it, then: drover retry ${id}`,
        );
      }
      if (status !== 'review' || !reason?.question) refuse(`Row ${id} is ${status}, and asks no question.`);
      if (reason.code === 'human-todo') refuse(`Row ${id} cannot merge while it holds a HUMAN-TODO.`, reason.next);
      return { status: reason.resumeAt, approved: [...(row.approved ?? []), reason.question] };
  }
}

/** The commands that the row would take as it stands. */
export function commandsFor(row: Row): Command[] {
  return COMMANDS.filter((command) => {
    try {
      return commandPatch(row, command, '').status !== row.status;
    } catch {
      return false;
    }
  });
}

export function revertPatch(row: Row, why: string): Patch {
  if (row.status !== 'merged') refuse(`Row ${row.id} is ${row.status}, and only a merged row can be reverted.`);
  if (!isChange(row)) refuse(`Row ${row.id} is itself a revert.`, 'To land the change again, give it a new name.');
  return { revertOrder: { why, merges: true } };
}

/** Refuses an edit that no row would take. */
export function checkEdit(cell: string, value: unknown): void {
  if (!CELL_NAME.test(cell)) refuse(`"${cell}" is no cell name: use up to 64 letters, digits, - and _.`);
  if (OWN_CELLS.includes(cell) || IDENTITY_FIELDS.includes(cell)) refuse(`${cell} is Drover's own, and cannot be set.`);
  if (isDeeperThan(MAX_VALUE_DEPTH, value)) refuse(`A value is nested at most ${MAX_VALUE_DEPTH} deep.`);
  if (JSON.stringify(value).length > MAX_VALUE_LENGTH) refuse('A value is at most 64 KB.');
}

/** What a person's edit does to a row. `null` clears the cell and hands it back to the stages. */
export function editPatch(row: Row, cell: string, value: unknown, person: string): Patch {
  if (cell === 'status') {
    const command = Object.entries(COMMAND_FOR_STATUS).find(([status]) => status === value)?.[1];
    if (!command) refuse('A status changes by command.', `Use: drover retry | approve | reject | skip ${row.id}`);
    return commandPatch(row, command, person);
  }
  if (cell === 'risk' && value !== null) {
    if (![1, 2, 3, 4, 5].includes(value as number)) refuse('risk is a whole number from 1 to 5.');
    if (!row.change) refuse(`Row ${row.id} has no change yet, and a risk belongs to one commit.`);
  }
  return { [cell]: value };
}

/** What a person typed: JSON where it is JSON, except for a number such as `1.10`, which would not read back as typed. */
export function valueFrom(text: string): unknown {
  if (text === '') return null;
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'number' && String(value) !== text ? text : value;
  } catch {
    return text;
  }
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}
