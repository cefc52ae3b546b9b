import { type BoardTrim, GRACE_DAYS } from '../../board/gc/trim-board.ts';
import type { CacheTrim, Removed } from '../../workspace/cache/trim-cache.ts';
import { columns, counted, oneLine } from './text.ts';

export interface GcReport {
  dryRun: boolean;
  cache: (CacheTrim & { path: string }) | null;
  board: (BoardTrim & { place: string; shrunk?: boolean }) | null;
}

export const GB = 1024 ** 3;
const UNITS = ['KB', 'MB', 'GB', 'TB'];
const NOUNS: Record<Removed['kind'], string> = {
  mirrors: 'mirror',
  toolchains: 'toolchain',
  packages: 'package cache',
  'forge-replies': "forge's answer",
  work: 'abandoned work folder',
  other: 'other file',
};

export function sizeOf(bytes: number): string {
  if (bytes < 1024) return counted(bytes, 'byte');
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), UNITS.length);
  return `${(bytes / 1024 ** power).toFixed(power > 1 ? 1 : 0)} ${UNITS[power - 1]}`;
}

export function gcLines({ dryRun, cache, board }: GcReport): string[] {
  const freed = (bytes: number, any: boolean): string =>
    any ? `${dryRun ? 'would remove' : 'removed'} ${sizeOf(bytes)}` : 'nothing to remove';
  const lines: string[] = [];
  if (cache) {
    const kinds = Object.entries(NOUNS).flatMap(([kind, noun]) => {
      const removed = cache.removed.filter((entry) => entry.kind === kind);
      const bytes = removed.reduce((sum, entry) => sum + entry.bytes, 0);
      return removed.length > 0 ? [[`  ${counted(removed.length, noun)}`, sizeOf(bytes)]] : [];
    });
    lines.push(
      oneLine(`Cache ${cache.path}: ${freed(cache.bytes, kinds.length > 0)}; ${sizeOf(cache.bytesLeft)} left.`),
      ...columns(kinds),
    );
    if (cache.bytesInUse > 0)
      lines.push(`  ${sizeOf(cache.bytesInUse)} more can go once no run, server or worker is using this cache.`);
  }
  if (board) {
    const { place, rows, attachments, transcripts, bytes, inUse, shrunk } = board;
    lines.push(oneLine(`Board ${place}: ${freed(bytes, rows + attachments > 0)}.`));
    if (rows > 0)
      lines.push(`  The logs of ${counted(rows, 'finished row')}, with ${counted(transcripts, 'transcript')}`);
    if (attachments > 0) lines.push(`  ${counted(attachments, 'attachment')} that no row needs`);
    if (inUse) lines.push(`  Stages are at work, so what was attached in the last ${GRACE_DAYS} days stays.`);
    if (shrunk !== undefined)
      lines.push(shrunk ? '  Its file was shrunk.' : '  Its file was not shrunk, as a run or an export is under way.');
  }
  return lines;
}
