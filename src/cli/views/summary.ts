import type { StoredRow } from '../../board/stored-row.ts';
import { neededNobody, type Row, STATUSES } from '../../model/row.ts';
import { causeLines } from './causes.ts';
import { counted, paintStatus } from './text.ts';

export function countsLine(statuses: readonly Row['status'][], stream?: NodeJS.WriteStream): string {
  const counts = STATUSES.map((status) => ({ status, count: statuses.filter((each) => each === status).length }));
  return counts.flatMap(({ status, count }) => (count > 0 ? `${count} ${paintStatus(status, stream)}` : [])).join(', ');
}

/** How a run ends: its rows by cause, and the share that needed no person. */
export function summary(
  migration: string,
  stored: readonly StoredRow[],
  steered: ReadonlySet<number>,
  { dryRun = false } = {},
): string[] {
  const rows = stored.map(({ row }) => row);
  const alone = rows.filter(({ id, status }) => neededNobody(status, steered.has(id))).length;
  const share = Math.floor((alone / Math.max(rows.length, 1)) * 100);
  return [
    ...causeLines(stored),
    `${migration}: ${counted(rows.length, 'row')}: ${countsLine(rows.map(({ status }) => status))}`,
    ...(dryRun ? [] : [`${alone} of ${rows.length} (${share}%) needed no person.`]),
  ];
}
