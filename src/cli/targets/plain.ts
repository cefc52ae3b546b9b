import type { Clues } from './clues.ts';
import { URL_LIKE } from './name.ts';

const TABLE_MARK = /[,;\t]|^"/;
/** A comma in a search's filter is part of its value. */
const FILTERED_SEARCH = /^[a-z]+:[^/][^,;\t]*\?\w+=[^\t]*$/;

/** No table has an address in one cell and its `.git` in another. */
const URL_WITH_COMMA = /^[a-z+]+:\/\/(?!.*(\.git,|:\/\/|@.*:))[^\s;]+\.git$/;

/** Whether the lines of a `.csv`, without their comments, are one target each. A path may well hold a comma. */
export function isPlainList(lines: readonly string[], clues: Clues): boolean {
  const piecesOf = (line: string): string[] => line.split(/[,;\t"]/).map((piece) => piece.trim());
  const firstTarget = lines.findIndex((line) => clues.isTarget(line));
  const top = firstTarget < 0 ? lines : lines.slice(0, firstTarget);
  const announcesTable = (line: string): boolean =>
    /^"?sep=/i.test(line) || piecesOf(line).some((piece) => clues.isHeading(piece));
  if (top.some(announcesTable)) return false;

  const isWhole = (line: string): boolean =>
    clues.isTarget(line) || clues.exists(line) || [FILTERED_SEARCH, URL_WITH_COMMA].some((form) => form.test(line));
  const marked = lines.filter((line) => TABLE_MARK.test(line) && !isWhole(line));
  const holdsRepository = (line: string): boolean =>
    piecesOf(line).some((piece) => URL_LIKE.test(piece) || clues.isRepository(piece));
  // Among whole targets, a line in which no repository is found is a missing path, and costs only its own row.
  return marked.length === 0 || (firstTarget >= 0 && !marked.some(holdsRepository));
}
