/** The offset at which each line starts. */
export function lineStarts(text: string): number[] {
  return [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
}

/** Counts from 1. */
export function lineOf(starts: readonly number[], offset: number): number {
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle;
  }
  return low + 1;
}

const BLOCK_COMMENT = /^[ \t]*\/\*[*\s][\s\S]*?(?:\*\/|(?![\s\S]))/;
const LINE_COMMENT = /^[ \t]*(?:#|\/\/).*|[ \t](?:#|\/\/)[ \t].*/;

/** Turns comments into spaces, so that offsets stay. What may be a URL, a glob or `$#` is not taken for one. */
export function blankComments(text: string): string {
  const comments = new RegExp(`${BLOCK_COMMENT.source}|${LINE_COMMENT.source}`, 'gm');
  return text.replace(comments, (comment) => comment.replace(/[^\r\n]/g, ' '));
}
