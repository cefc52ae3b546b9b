import { DroverError } from '../../model/errors.ts';
import { counted } from '../views/text.ts';
import { NAME_THE_COLUMN, type TargetColumn, targetColumn } from './column.ts';
import { rowsOf } from './rows.ts';
import { quoted, refuseLine, type Sheet, type SheetRow, shown, startsWithHash } from './sheet.ts';

const TOTALS_LABEL = /^((grand |sub-?)?totals?|sum|count|summe|gesamt)(:|\s|$)/i;
const FIGURE = /^[\p{Sc}\d\s.,%+-]+$/u;
/** What a spreadsheet saves for a formula that failed. It is no comment. */
const FORMULA_ERROR = /^#(N\/A|[A-Z/0]+[!?])$/;
const MAX_LINES_NOTED = 5;

/** Each row gives a target, is named in a note, or stops the run. `place` makes a target of a cell. */
export function readTable(sheet: Sheet, place: (cell: string) => string): { targets: string[]; notes: string[] } {
  const rows = rowsOf(sheet);
  const column = targetColumn(sheet, rows);
  const { index, header, start } = column;
  const targets: string[] = [];
  const leftOut: SheetRow[] = [];
  for (const row of rows) {
    if (row.cells.join() === header?.cells.join()) continue;
    if (row.line < start || isAside(sheet, row, column)) {
      leftOut.push(row);
      continue;
    }
    check(sheet, row, column);
    try {
      targets.push(place(row.cells[index] ?? ''));
    } catch (error) {
      throw error instanceof DroverError ? refuseLine(sheet, row.line, error.message, error.next) : error;
    }
  }

  const source = header ? quoted(header.cells[index] ?? '') : index + 1;
  const notes = [`${sheet.file}: ${counted(targets.length, 'target')} in column ${source}.`];
  if (leftOut.length > 0) {
    const lines = leftOut.slice(0, MAX_LINES_NOTED).map((row) => `line ${row.line} (${shown(row)})`);
    const more = leftOut.length > lines.length ? `, and ${leftOut.length - lines.length} more` : '';
    notes.push(`Left out as a title, a total or a comment: ${lines.join(', ')}${more}.`);
  }
  return { targets, notes };
}

/** A comment, or a row of totals. */
function isAside({ clues }: Sheet, row: SheetRow, { index }: TargetColumn): boolean {
  const cell = row.cells[index] ?? '';
  if (clues.isTarget(cell) || FORMULA_ERROR.test(cell)) return false;
  if (startsWithHash(row) && !/^#\d+$/.test(row.cells[0] ?? '')) return true;
  const filled = row.cells.filter(Boolean);
  if (filled.some((other) => clues.isTarget(other))) return false;
  return TOTALS_LABEL.test(filled[0] ?? '') || filled.every((other) => FIGURE.test(other));
}

function check(sheet: Sheet, row: SheetRow, { index, header }: TargetColumn): void {
  const { clues } = sheet;
  const { line, cells } = row;
  const cell = cells[index] ?? '';
  const stop = (problem: string, next: string): never => refuseLine(sheet, line, problem, next);
  if (header && cells.slice(header.cells.length).some(Boolean)) {
    stop(`${shown(row)} has more cells than the header.`, 'Put quotes around a value with a separator in it.');
  }
  if (cell === '') stop(`${shown(row)} has no target in column ${index + 1}.`, 'Fill it in, or delete the line.');
  // `#12` is a number, but `#payments` may be a chat channel or a row that somebody took out.
  if (index > 0 && startsWithHash(row) && !/^#\d*$/.test(cells[0] ?? '')) {
    const next = 'Delete the line to leave it out. To keep it, remove the # or make the targets the first column.';
    stop(`${shown(row)} starts like a comment, and has a target.`, next);
  }
  if (clues.isTarget(cell) || clues.exists(cell)) return;
  const rewrite = 'Write one URL, github:owner/name or path (./name for one that is missing), or delete the line.';
  const elsewhere = !header || cells.some((other) => clues.isTarget(other));
  const next = elsewhere ? `${rewrite} ${NAME_THE_COLUMN}` : rewrite;
  stop(`${quoted(cell)} is not one URL, search or path that exists.`, next);
}
