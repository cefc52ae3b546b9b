import type { StoredRow } from '../../board/stored-row.ts';
import { type Row, STATUSES } from '../../model/row.ts';
import { counted, indent, nameOf, paint, paintStatus } from './text.ts';

const EXPLAINED_PER_CAUSE = 5;
const NAMED_PER_CAUSE = 20;
const MESSAGE_LINES = 4;
const NEEDED_NOBODY = ['merged', 'done', 'skipped'];

export function countsLine(statuses: readonly Row['status'][], stream?: NodeJS.WriteStream): string {
  const counts = STATUSES.map((status) => ({ status, count: statuses.filter((each) => each === status).length }));
  return counts.flatMap(({ status, count }) => (count > 0 ? `${count} ${paintStatus(status, stream)}` : [])).join(', ');
}

/** The rows of a run grouped by cause, so that forty rows with one cause read as one problem. */
export function summary(migration: string, stored: readonly StoredRow[], steered: ReadonlySet<number>): string[] {
  const groups = new Map<string, StoredRow[]>();
  for (const status of STATUSES) {
    for (const each of stored.filter(({ row }) => row.status === status)) {
      const cause = `${paintStatus(status)}${each.row.reason ? `  ${paint('bold', each.row.reason.code)}` : ''}`;
      groups.set(cause, [...(groups.get(cause) ?? []), each]);
    }
  }
  const rows = stored.map(({ row }) => row);
  const alone = rows.filter(({ id, status }) => NEEDED_NOBODY.includes(status) && !steered.has(id)).length;
  const share = Math.floor((alone / Math.max(rows.length, 1)) * 100);
  return [
    ...[...groups].flatMap(([cause, members]) => [`${cause} (${members.length})`, ...groupLines(members), '']),
    `${migration}: ${counted(rows.length, 'row')}: ${countsLine(rows.map(({ status }) => status))}`,
    `${alone} of ${rows.length} (${share}%) needed no person.`,
  ];
}

function groupLines(members: readonly StoredRow[]): string[] {
  const detailOf = ({ row, waits }: StoredRow): string | undefined =>
    row.reason?.message ?? Object.values(waits).find(({ why }) => why)?.why;
  const byDetail = new Map<string | undefined, Row[]>();
  for (const member of members) byDetail.set(detailOf(member), [...(byDetail.get(detailOf(member)) ?? []), member.row]);
  const details = [...byDetail];
  const rest = details.slice(EXPLAINED_PER_CAUSE).flatMap(([, rows]) => rows);
  const { id, reason } = (members[0] as StoredRow).row;
  const next =
    members.length > 1 ? reason?.next?.replace(new RegExp(`(drover \\w+) ${id}\\b`, 'g'), '$1 <row>') : reason?.next;
  return [
    ...details
      .slice(0, EXPLAINED_PER_CAUSE)
      .flatMap(([detail, rows]) => [
        `  ${names(rows)}`,
        ...(detail?.split('\n') ?? []).slice(0, MESSAGE_LINES).map((line) => indent(line, 4)),
      ]),
    ...(rest.length > 0 ? [`  and ${names(rest)}`] : []),
    ...(next ? [indent(`Next: ${next}`, 2)] : []),
  ];
}

function names(rows: readonly Row[]): string {
  const named = rows.slice(0, NAMED_PER_CAUSE).map((row) => `${nameOf(row)} #${row.id}`);
  return named.join(', ') + (rows.length > named.length ? ` and ${rows.length - named.length} more` : '');
}
