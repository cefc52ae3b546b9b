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

/** Turns `#`, `//` and block comments into spaces, so that offsets stay. A comment must start a line or follow a space. */
export function blankComments(text: string): string {
  const comments = /^[ \t]*\/\*[\s\S]{0,20000}?\*\/|(?<=^|[ \t])(?:#|\/\/)(?:(?<=^[ \t]{0,80}(?:#|\/\/))|[ \t]).*/gm;
  return text.replace(comments, (comment) => comment.replace(/[^\r\n]/g, ' '));
}
