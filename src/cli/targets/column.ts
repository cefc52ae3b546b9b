import { readsLikeHeading } from './clues.ts';
import { quoted, refuseLine, type Sheet, type SheetRow, startsWithHash } from './sheet.ts';

export interface TargetColumn {
  index: number;
  header?: SheetRow;
  /** The line at which the table begins, below any title. */
  start: number;
}

export const NAME_THE_COLUMN = 'Give the column to use the heading "target", and no other column.';

/** Finds the header, if there is one, and the column that holds the targets. */
export function targetColumn(sheet: Sheet, rows: readonly SheetRow[]): TargetColumn {
  const { clues } = sheet;
  // For each column that has a target, the first row with one.
  const examples = new Map<number, SheetRow>();
  const live = rows.filter((row) => !startsWithHash(row) || /^#\d*$/.test(row.cells[0] ?? ''));
  for (const row of live) {
    for (const [index, cell] of row.cells.entries()) {
      if (!examples.has(index) && clues.isTarget(cell)) examples.set(index, row);
    }
  }
  const headingsIn = ({ cells }: SheetRow): number[] =>
    cells.flatMap((cell, index) => (clues.isHeading(cell) ? index : []));
  const [firstWithTarget] = examples.values();
  const headers = live.filter((row) => row.line < (firstWithTarget?.line ?? Infinity) && headingsIn(row).length > 0);
  // The last, since a title such as "Repositories" reads like a heading too.
  const header = headers.findLast((row) => headingsIn(row).some((index) => examples.has(index))) ?? headers.at(-1);

  const doubtful = header
    ? undefined
    : firstWithTarget?.cells.find((cell) => readsLikeHeading(cell) && clues.isTarget(cell));
  if (firstWithTarget && doubtful) {
    const problem = `${quoted(doubtful)} may be a heading, or the repository of that name.`;
    refuseLine(sheet, firstWithTarget.line, problem, `Write ./${doubtful} for the repository. ${NAME_THE_COLUMN}`);
  }

  const named = header ? headingsIn(header) : [...examples.keys()];
  const filled = named.filter((index) => examples.has(index));
  // "Target" may also head a version or a date, so it counts only where it holds targets.
  const chosen = filled.filter((index) => /^targets?$/i.test(header?.cells[index] ?? ''));
  const [index = named[0] ?? 0, rival] = chosen.length > 0 ? chosen : filled;
  const example = rival === undefined ? undefined : examples.get(rival);
  if (rival !== undefined && example) {
    const describe = (column: number): string =>
      `column ${column + 1} (${quoted(examples.get(column)?.cells[column] ?? '')})`;
    refuseLine(sheet, example.line, `both ${describe(index)} and ${describe(rival)} hold targets.`, NAME_THE_COLUMN);
  }
  if (chosen.length === 0) refuseWebsites(sheet, examples.get(index), index, named);
  return { index, header, start: header?.line ?? startOf(sheet, rows) };
}

/** Beside a column of `owner/name`, addresses that do not hold those names are something else. */
function refuseWebsites(sheet: Sheet, row: SheetRow | undefined, index: number, named: readonly number[]): void {
  const address = row?.cells[index] ?? '';
  const name = named.map((column) => row?.cells[column] ?? '').find((cell) => /^[\w.-]+\/[\w.-]+$/.test(cell));
  if (!row || !name || !/^https?:/.test(address) || address.toLowerCase().includes(name.toLowerCase())) return;
  const next = `Write github:${name} if that is meant. ${NAME_THE_COLUMN}`;
  refuseLine(sheet, row.line, `${quoted(address)} is not the address of ${quoted(name)}.`, next);
}

/** With no header, a title is told by its form: some words, alone in a row at the top. */
function startOf({ clues }: Sheet, rows: readonly SheetRow[]): number {
  const isTitle = ({ cells }: SheetRow): boolean => {
    const [text = '', ...others] = cells.filter(Boolean);
    return others.length === 0 && /^[^/]*\s[^/]*$/.test(text.slice(0, 500)) && !clues.exists(text);
  };
  return rows.find((row) => !isTitle(row))?.line ?? 0;
}
