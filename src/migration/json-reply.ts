const MAX_LENGTH = 64 * 1024;
const MAX_DEPTH = 32;
const MAX_TRIES = 200;

/** The last JSON object or array of a reply, which may have prose, a code fence or a program's log around it. */
export function jsonIn(reply: string): unknown {
  const tail = reply.slice(-MAX_LENGTH);
  const positions = (pattern: RegExp): number[] => Array.from(tail.matchAll(pattern), ({ index }) => index);
  // A value that starts or ends in the middle of a line of JSON is a piece of a broken answer, and not the answer.
  const starts = positions(/(?<=^|^ {0,3}```(?:json)? *|^[^\n"{[]{0,200}\w[.:*]{0,3} `?)[{[]/gm);
  const ends = positions(/[}\]](?=[`. \t]*\r?$)/gm).toReversed();
  const spans = ends.slice(0, 5).flatMap((end) => starts.slice(-MAX_TRIES).map((start) => tail.slice(start, end + 1)));
  for (const span of spans) {
    try {
      const value: unknown = JSON.parse(span);
      return isShallow(value, MAX_DEPTH) ? value : undefined;
    } catch {
      // The next span may be the one.
    }
  }
  return undefined;
}

function isShallow(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => isShallow(inner, levels - 1));
}
