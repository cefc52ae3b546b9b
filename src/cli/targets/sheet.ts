import { clipLine } from '../../integrations/clip.ts';
import type { Clues } from './clues.ts';
import { refuse } from './name.ts';

/** A file that holds a table. Its lines end in LF. */
export interface Sheet {
  file: string;
  text: string;
  clues: Clues;
}

export interface SheetRow {
  /** Where it starts in the file, from 1. */
  line: number;
  /** Without padding. At least one is filled. */
  cells: string[];
}

/** For a message. A cell may hold a URL with credentials. */
export function quoted(value: string): string {
  return `"${clipLine(value.slice(0, 2000).replace(/\/\/[^/\s]*@/g, '//…@'), 120)}"`;
}

export function shown({ cells }: SheetRow): string {
  return quoted(cells.filter(Boolean).join(', '));
}

export function refuseLine({ file }: Sheet, line: number, problem: string, next: string | undefined): never {
  return refuse(`${file}, line ${line}: ${problem}`, next);
}

export function startsWithHash({ cells }: SheetRow): boolean {
  return cells[0]?.startsWith('#') ?? false;
}
