import type { FileEdit } from '../../workspace/file-edits.ts';
import { changedLines } from './changed-lines.ts';

const LITERAL = String.raw`(-?\d[\d.]*(?<!\.)|'[^'\n]{1,200}'|"[^"\n]{1,200}")`;
const RETURNED = new RegExp(String.raw`(?:\breturn|=>|\?)\s*${LITERAL}\s*(?:[;}):,]|$)`, 'g');
const COMPARED = new RegExp(String.raw`(?<!typeof\s+[\w$.]+\s*[=!]?)(?:==|\bcase)\s*(?=['"])${LITERAL}`, 'g');
const COMMONPLACE = ['0', '1', '-1'];

/** Values that the edit newly returns or compares with. One that a test also holds may be a special case for it. */
export function newLiterals(edit: FileEdit): string[] {
  const literalsIn = (lines: string[]): string[] =>
    lines
      .flatMap((line) => [...line.matchAll(RETURNED), ...line.matchAll(COMPARED)])
      .map(([, literal = '']) => literal);
  const { added, removed } = changedLines(edit);
  const known = [...COMMONPLACE, ...literalsIn(removed)];
  return [...new Set(literalsIn(added.map(({ text }) => text)))].filter((literal) => !known.includes(literal));
}

export function holdsLiteral(text: string, literal: string): boolean {
  if (/^['"]/.test(literal))
    return ["'", '"', '`'].some((quote) => text.includes(quote + literal.slice(1, -1) + quote));
  return new RegExp(`(?<![\\w.])${literal.replaceAll('.', '\\.')}(?![\\w.])`).test(text);
}
