import { stripVTControlCharacters } from 'node:util';
import { keyError } from './signature.ts';

const MAX_LINE_LENGTH = 500;
/** Shares of the room: what leads up to the error, the error with its stack, and the closing summary. */
const SHARES = { before: 0.15, from: 0.55, end: 0.3 };

/** Long output keeps the lines around its most telling error, and its end. With no error, its start and its end. */
export function trimOutput(output: string, room: number): string {
  const lines = stripVTControlCharacters(output)
    .split(/\r?\n/)
    .map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
  if (lines.join('\n').length <= room) return lines.join('\n');

  const kept = new Set<number>();
  function keep(start: number, direction: number, share: number): void {
    let left = room * share;
    for (let index = start; index in lines; index += direction) {
      left -= (lines[index]?.length ?? 0) + 1;
      if (left < 0) return;
      kept.add(index);
    }
  }
  const error = keyError(lines)?.index ?? 0;
  keep(error - 1, -1, SHARES.before);
  keep(error, 1, SHARES.from);
  keep(lines.length - 1, -1, SHARES.end);
  return lines
    .flatMap((line, index) => (kept.has(index) ? line : index === 0 || kept.has(index - 1) ? '[lines left out]' : []))
    .join('\n');
}
