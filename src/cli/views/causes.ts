import type { StoredRow } from '../../board/stored-row.ts';
import { type Row, STATUSES } from '../../model/row.ts';
import { signatureOfRow } from '../../repair/signature.ts';
import { indent, nameOf, oneLine, paint, paintStatus } from './text.ts';

const EXPLAINED_PER_CAUSE = 5;
const NAMED_PER_CAUSE = 20;
const MESSAGE_LINES = 4;

/** Rows grouped by cause, so that forty rows with one cause read as one problem. Within a status, the largest first. */
export function causeLines(stored: readonly StoredRow[]): string[] {
  return STATUSES.flatMap((status) => {
    const rows = stored.filter(({ row }) => row.status === status);
    return [...groupBy(rows, ({ row }) => causeOf(row))]
      .sort(([, a], [, b]) => b.length - a.length)
      .flatMap(([cause, members]) => [
        `${paintStatus(status)}${cause && `  ${paint('bold', cause)}`} (${members.length})`,
        ...groupLines(members),
        '',
      ]);
  });
}

function causeOf({ reason, status, health }: Row): string {
  if (status === 'merged' && (health === 'unknown' || health === 'anomaly')) return `health ${health}`;
  return oneLine([reason?.code, reason?.signature].filter(Boolean).join(': '));
}

function groupLines(members: readonly StoredRow[]): string[] {
  const detailOf = ({ row, waits }: StoredRow): string =>
    row.reason?.message ?? Object.values(waits).find(({ why }) => why)?.why ?? '';
  // Rows with one signature differ only in their particulars, so the first speaks for them all.
  const details = [...groupBy(members, (member) => signatureOfRow(member.row) ?? detailOf(member)).values()];
  const rest = details.slice(EXPLAINED_PER_CAUSE).flat();
  const { id, reason } = (members[0] as StoredRow).row;
  const next =
    members.length > 1 ? reason?.next?.replace(new RegExp(`(drover \\w+) ${id}\\b`, 'g'), '$1 <row>') : reason?.next;
  return [
    ...details.slice(0, EXPLAINED_PER_CAUSE).flatMap((alike) => [
      `  ${names(alike)}`,
      ...detailOf(alike[0] as StoredRow)
        .split('\n', MESSAGE_LINES)
        .flatMap((line) => (line ? indent(line, 4) : [])),
    ]),
    ...(rest.length > 0 ? [`  and ${names(rest)}`] : []),
    ...(next ? [indent(`Next: ${next}`, 2)] : []),
  ];
}

function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

function names(members: readonly StoredRow[]): string {
  const named = members.slice(0, NAMED_PER_CAUSE).map(({ row }) => `${nameOf(row)} #${row.id}`);
  return named.join(', ') + (members.length > named.length ? ` and ${members.length - named.length} more` : '');
}
