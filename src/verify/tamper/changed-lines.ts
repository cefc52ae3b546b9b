import { diffArrays } from 'diff';
import type { FileEdit } from '../../workspace/file-edits.ts';

interface ChangedLines {
  /** With their numbers after the edit. */
  added: { text: string; line: number }[];
  removed: string[];
  /** For lines that went and were not replaced, the number of the line that now follows the gap. */
  gaps: number[];
}

/** Past this, the file counts as written anew, which bounds the time. */
const MAX_EDIT_LENGTH = 2000;

export const linesOf = (text: string | undefined): string[] => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []);

export function changedLines({ before, after }: Pick<FileEdit, 'before' | 'after'>): ChangedLines {
  const [was, is] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(was, is, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return { removed: was, added: is.map((text, index) => ({ text, line: index + 1 })), gaps: [] };
  const changed: ChangedLines = { added: [], removed: [], gaps: [] };
  let line = 1;
  for (const [index, { added, removed, value }] of parts.entries()) {
    if (added) changed.added.push(...value.map((text, offset) => ({ text, line: line + offset })));
    if (removed) changed.removed.push(...value);
    const heirs = parts[index + 1]?.added ? parts[index + 1]?.value : [];
    if (removed && value.join('').trim() && !heirs?.join('').trim()) changed.gaps.push(line);
    if (!removed) line += value.length;
  }
  return changed;
}
