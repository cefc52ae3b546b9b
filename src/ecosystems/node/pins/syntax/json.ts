import { printParseErrorCode, visit } from 'jsonc-parser';
import { MAX_NESTING, tooDeep, Unreadable } from '../limits.ts';
import type { Span } from '../pin.ts';
import { locate } from '../splice.ts';

export interface JsonString {
  path: (string | number)[];
  span: Span;
}

/** Streams every string value that `wanted` picks, so that a large lockfile never becomes a tree. */
export function jsonStrings(text: string, wanted = (_path: JsonString['path']) => true): JsonString[] {
  const strings: JsonString[] = [];
  let depth = 0;
  const enter = (offset: number) => {
    if (++depth > MAX_NESTING) throw tooDeep(offset);
  };
  const leave = () => {
    depth--;
  };
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onLiteralValue(value: unknown, offset, length, _line, _character, pathOf) {
        if (typeof value !== 'string') return;
        const path = pathOf();
        if (wanted(path)) strings.push({ path, span: locate(value, text, offset + 1, offset + length - 1) });
      },
      onError(error, offset) {
        throw new Unreadable(`is not valid JSON (${printParseErrorCode(error)})`, offset);
      },
    },
    { allowTrailingComma: true },
  );
  return strings;
}

/** The last string at a path, as the last of two equal keys is the one that counts. */
export function stringAt(strings: JsonString[], ...path: JsonString['path']): Span | undefined {
  return strings.findLast((found) => found.path.length === path.length && path.every((key, i) => key === found.path[i]))
    ?.span;
}
