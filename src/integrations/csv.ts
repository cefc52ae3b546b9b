import { stringify } from 'csv-stringify/sync';

/**
 * Where a formula would begin in some spreadsheet. One that splits on semicolons or tabs starts a cell after each of
 * them and after each line break, quotes or not, as the quotes then lie in the middle of its cells. Some trim a cell
 * first, and some take full-width signs for the plain ones.
 */
const BEFORE_FORMULA = /(?:^|[;\t\r\n])(?=(?:[^\S\t\r\n]|["\u200b])*[=+\-@＝＋－＠])/g;
/** Lists, diffs and scoped packages fill reasons, and programs read them. Such a line can call or fetch nothing. */
const MERE_WORDS = /^ *[+\-@][\p{L}\p{N} /.,:_@-]*[\p{L}\p{N}.](?:[\r\n]|$)/u;
/** Such a cell gets its apostrophe first, as a spreadsheet may drop the tab or line break that it starts with. */
const LEADING_BREAK = /^(?=[^\S\t\r\n]*[\t\r\n])/;
const ESCAPE = /(^|;)'(?=\s*[=+\-@＝＋－＠])/g;

/** With a header and no BOM. A column such as `reason.code` reaches into a record. No text can run as a formula. */
export function toCsv(records: readonly object[], columns: readonly string[]): string {
  return stringify([...records], {
    header: true,
    columns: [...columns],
    cast: { string: asText, object: (value) => asText(JSON.stringify(value)) },
    // A spreadsheet may split on these too, and a lone CR ends its row.
    quoted_match: /[;\t\r]/,
  });
}

function asText(value: string): string {
  const guard = (separator: string, at: number): string =>
    separator && MERE_WORDS.test(value.slice(at + 1)) ? separator : `${separator}'`;
  return value.replace(BEFORE_FORMULA, guard).replace(LEADING_BREAK, "'");
}

/** A cell of one line, as it was before `toCsv` escaped it. */
export function unescaped(cell: string): string {
  return cell.replace(ESCAPE, '$1');
}
