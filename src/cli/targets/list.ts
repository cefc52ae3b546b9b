import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../../model/errors.ts';
import { Clues, readsLikeHeading, withoutComment } from './clues.ts';
import { expandHome, limitCount, locate, refuse } from './name.ts';
import { isPlainList } from './plain.ts';
import { quoted } from './sheet.ts';
import { readTable } from './table.ts';

export interface TargetList {
  targets: string[];
  notes: string[];
}

const MAX_LIST_BYTES = 4 * 1024 * 1024;
const TABLE_NAME = /\.[ct]sv$/i;
const WORKBOOK_NAME = /\.(xls[xmb]?|ods|numbers)$/i;
const SAVE_AS_CSV = 'Save it as "CSV UTF-8" in Excel, or as CSV with the character set UTF-8 elsewhere.';

/** The targets of `@name`: one a line, or a column of a table. */
export function readList(name: string, dir: string): TargetList {
  const file = resolve(dir, expandHome(name));
  const text = readText(file).replace(/\r\n?/g, '\n');
  const lines = text.split('\n').map(withoutComment).filter(Boolean);
  // A list is read like the command line that it stands for, unless its paths only make sense from its own folder.
  const besideList = (line: string): boolean =>
    !existsSync(resolve(dir, line)) && existsSync(resolve(dirname(file), line));
  const place = (line: string): string => locate(line, besideList(line) ? dirname(file) : dir);

  const clues = new Clues([dir, dirname(file)]);
  const table =
    TABLE_NAME.test(file) && !isPlainList(lines, clues) ? readTable({ file, text, clues }, place) : undefined;
  const count = (table?.targets ?? lines).length;
  if (count === 0) refuse(`The list ${file} names no target.`);
  limitCount(count);
  if (table) return table;
  const doubt = TABLE_NAME.test(file) && doubtAbout(lines[0] ?? '', clues);
  return { targets: lines.map(place), notes: doubt ? [`${file}: ${doubt}`] : [] };
}

/** The first line of a single column may be meant as its heading. */
function doubtAbout(first: string, clues: Clues): string | undefined {
  const said = `${quoted(first)} is read as a target and no heading`;
  if (readsLikeHeading(first)) return `${said}, as that repository exists.`;
  return /[/:]/.test(first) || clues.exists(first) ? undefined : `${said}. If it is one, change it to "target".`;
}

function readText(file: string): string {
  let bytes: Buffer;
  try {
    if (statSync(file).size > MAX_LIST_BYTES) throw new Error('it is over 4 MB');
    bytes = readFileSync(file);
  } catch (error) {
    refuse(`The list ${file} cannot be read: ${messageOf(error)}`);
  }
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  // Renaming a workbook to .csv leaves it a zip archive.
  if (WORKBOOK_NAME.test(file) || bytes.indexOf('PK\x03\x04') === 0) {
    refuse(`The list ${file} is a spreadsheet's workbook, and not text.`, SAVE_AS_CSV);
  }
  refuse(`The list ${file} is not UTF-8 text.`, TABLE_NAME.test(file) ? SAVE_AS_CSV : 'Save it as UTF-8.');
}
