import { CsvError, type Options, parse } from 'csv-parse/sync';
import { unescaped } from '../../integrations/csv.ts';
import { withoutComment } from './clues.ts';
import { quoted, refuseLine, type Sheet, type SheetRow, shown } from './sheet.ts';

/** The rows under one separator, as far as they could be read. */
interface Reading {
  rows: SheetRow[];
  /** The line of a quote that is never closed as it should be. */
  brokenAt?: number;
}

const LAYOUT: Options = { record_delimiter: '\n', relax_column_count: true, skip_empty_lines: true };
const SEPARATOR_LINE = /^"?sep=(.)["\t ,;]*$/i;
/** Pasting from a web page brings them along, and `trim` leaves them. */
const INVISIBLE = /[\u200b\u200e\u200f\u2060]/g;

/** The rows that are not empty, split by the separator that the file names, or else the one that fits it best. */
export function rowsOf(sheet: Sheet): SheetRow[] {
  // A formatted sheet may end in a million empty rows, which the parser skips quickly only when they are blank.
  const lines = sheet.text.split('\n').map((line) => (/^[\s,;]*$/.test(line) ? '' : line));
  const named = SEPARATOR_LINE.exec(lines[0] ?? '')?.[1];
  if (named) lines[0] = '';
  const present = [',', ';', '\t'].filter((separator) => sheet.text.includes(separator));
  const separators = named ? [named] : present.length > 0 ? present : [','];
  const readings = separators.map((separator) => read(sheet, lines, separator));
  const { rows, brokenAt } = readings.length > 1 ? fittest(sheet, readings) : (readings[0] as Reading);
  if (brokenAt === undefined) return rows;
  const problem = `a quote in ${quoted(lines[brokenAt - 1] ?? '')} does not close where its cell ends.`;
  return refuseLine(sheet, brokenAt, problem, 'Close it, and double each quote inside the cell.');
}

function read({ clues }: Sheet, lines: readonly string[], delimiter: string): Reading {
  const filledAfter = (line: number): number => {
    let next = line;
    while (lines[next] === '') next++;
    return next + 1;
  };
  const tidy = (cell: string): string => {
    const value = unescaped(cell.replace(INVISIBLE, '').trim());
    const bare = /^[^#].*\s#/.test(value) && !clues.exists(value) ? withoutComment(value) : value;
    // A Mac may save an accent apart from its letter, which names another folder elsewhere.
    const composed = bare.normalize();
    return composed !== bare && !clues.exists(bare) && clues.exists(composed) ? composed : bare;
  };
  const attempt = (options: Options): Reading => {
    const rows: SheetRow[] = [];
    let line = filledAfter(0);
    const keep = (record: string[], { lines: lastLine }: { lines: number }): null => {
      // With lax quotes, a stray one would swallow the targets below it.
      if (options.relax_quotes && lastLine > line) throw new CsvError('CSV_QUOTE_NOT_CLOSED', 'It spans lines.');
      const cells = record.map(tidy);
      if (cells.some(Boolean)) rows.push({ line, cells });
      line = filledAfter(lastLine);
      return null;
    };
    try {
      parse(lines.join('\n'), { ...LAYOUT, ...options, delimiter, on_record: keep });
      return { rows };
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      return { rows, brokenAt: line };
    }
  };
  // People, and files with tabs, leave quotes inside a cell as they are.
  const strict = attempt({ trim: true });
  const lax = strict.brokenAt === undefined ? strict : attempt({ relax_quotes: true });
  return (lax.brokenAt ?? Infinity) > (strict.brokenAt ?? Infinity) ? lax : strict;
}

/** The widest header decides, and then the most rows with a target. */
function fittest(sheet: Sheet, readings: readonly Reading[]): Reading {
  const { clues } = sheet;
  const targetIn = (row: SheetRow | undefined): string | undefined => row?.cells.find((cell) => clues.isTarget(cell));
  const scored = readings.map((reading) => {
    const found = reading.rows.filter(targetIn);
    const top = reading.rows.filter(({ line }) => line < (found[0]?.line ?? Infinity));
    const header = top.findLast(({ cells }) => cells.some((cell) => clues.isHeading(cell)));
    return { reading, found, width: header?.cells.length ?? 0, whole: Number(reading.brokenAt === undefined) };
  });
  type Scored = (typeof scored)[number];
  const order = (a: Scored, b: Scored): number =>
    b.width - a.width || b.found.length - a.found.length || b.whole - a.whole;
  const [best, second] = scored.sort(order) as [Scored, Scored];
  const disputed =
    order(best, second) === 0 && best.found.find((row, i) => targetIn(row) !== targetIn(second.found[i]));
  if (disputed) {
    const problem = `${shown(disputed)} names another target with another separator.`;
    refuseLine(sheet, disputed.line, problem, 'Name the separator in a first line, such as: sep=;');
  }
  return best.reading;
}
