import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { cellOf, versionOf } from '../../board/seen.ts';
import type { Command } from '../../board/steering.ts';
import type { StoredRow } from '../../board/stored-row.ts';
import type { ColumnType } from '../../integrations/monday/items.ts';
import { type Migration, requiredCellsOf } from '../../migration/definition.ts';
import { ownersOf, type Row, type Status } from '../../model/row.ts';

/** One thing that an item shows of its row. */
export interface Field {
  /** The same in every migration, so that those on one monday.com board share a column. */
  key: string;
  title: string;
  type: ColumnType;
  /** The cell that an edit sets. */
  cell?: string;
  /** An edit judges one commit and question, and holds for no other. */
  judges?: boolean;
  /** It shows people which commit and question that is. */
  judged?: boolean;
  text(stored: StoredRow, remarks: readonly string[]): string;
}

/** Drover never writes a command, so one in the log is a person's even under the token's own name. */
export const LABELS: Readonly<Record<Command | Status, string>> = {
  ...{ approve: 'bright_green', retry: 'egg_yolk', reject: 'dark_red', skip: 'brown' },
  ...{ blocked: 'steel', queued: 'winter', baselined: 'chili_blue', verified: 'bright_blue', open: 'dark_blue' },
  ...{ green: 'saladish', merged: 'done_green', reverted: 'purple', review: 'working_orange', stuck: 'stuck_red' },
  ...{ skipped: 'american_gray', closed: 'blackish', done: 'grass_green' },
};

export function fieldsOf({ monday, stages }: Pick<Migration, 'monday' | 'stages'>): Field[] {
  const required = requiredCellsOf({ stages });
  const further = [...new Set(monday?.cells)].map((cell) => fieldFor(cell, required.includes(cell)));
  return [
    { key: 'name', title: 'Name', type: 'name', judged: true, text: ({ row }) => nameOf(row) },
    { key: 'status', title: 'Drover status', type: 'status', judges: true, text: ({ row }) => row.status },
    { key: 'reason', title: 'Reason', type: 'long_text', judged: true, text: ({ row }) => reasonOf(row) },
    { key: 'note', title: 'Drover says', type: 'long_text', text: (_, remarks) => remarks.join('\n') },
    { ...fieldFor('risk', true), key: 'risk', title: 'Risk', type: 'numbers' },
    { ...fieldFor('owners', false), key: 'owners', title: 'Owners', text: ({ row }) => ownersOf(row).join(', ') },
    ...further,
    { key: 'pr', title: 'Pull request', type: 'text', judged: true, text: ({ row }) => row.pr?.address ?? '' },
    { key: 'commit', title: 'Commit', type: 'text', judged: true, text: ({ subject }) => subject?.slice(0, 12) ?? '' },
    { key: 'cost', title: 'Cost (USD)', type: 'numbers', text: ({ row }) => costOf(row) },
    { key: 'target', title: 'Target', type: 'text', judged: true, text: ({ row }) => row.target },
    { key: 'row', title: 'Drover row', type: 'text', text: ({ row }) => tagOf(row) },
    { key: 'version', title: 'Drover version', type: 'text', judged: true, text: versionOf },
  ];
}

/** The hash keeps a new board, whose ids start again, from taking over the item of another target. */
export function tagOf({ migration, id, target, key }: Row): string {
  return `${migration} #${id} ${createHash('sha256').update(`${target}\0${key}`).digest('hex').slice(0, 8)}`;
}

function fieldFor(cell: string, judges: boolean): Field {
  const text = ({ row }: StoredRow): string => {
    const value = cellOf(row, cell) ?? '';
    return typeof value === 'string' ? value : JSON.stringify(value);
  };
  return { key: `cell:${cell}`, title: cell, type: 'text', cell, judges, text };
}

function nameOf({ target, key }: Row): string {
  const name = basename(target, '.git');
  return key ? `${name} (${key})` : name;
}

const reasonOf = ({ reason }: Row): string =>
  reason ? [`${reason.code}: ${reason.message}`, reason.next].filter(Boolean).join('\n') : '';

const costOf = ({ costUsd }: Row): string => (costUsd ? String(Number(costUsd.toFixed(4))) : '');
