import MagicString from 'magic-string';
import type { Span, Splice } from './pin.ts';

/** The splices must not overlap. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  const edited = new MagicString(text);
  for (const splice of splices) {
    if (splice.start === splice.end) edited.appendRight(splice.start, splice.text);
    else edited.update(splice.start, splice.end, splice.text);
  }
  return edited.toString();
}

export function shift(splice: Splice, by: number): Splice {
  return { start: splice.start + by, end: splice.end + by, text: splice.text };
}

export function slice(span: Span, from: number, to = span.text.length): Span {
  if (from === 0 && to === span.text.length) return span;
  return { ...span, bare: false, start: span.start + from, text: span.text.slice(from, to) };
}

/** The span of a group, from a pattern with the `d` flag. */
export function groupSpan(match: RegExpExecArray, group = 1): Span {
  return { start: match.indices?.[group]?.[0] ?? match.index, text: match[group] ?? '' };
}

/** Finds a parsed value in the source text that it was parsed from. */
export function locate(value: string, text: string, start: number, end: number): Span {
  const offset = text.slice(start, end).indexOf(value);
  return offset < 0 ? { start, text: value, sealed: true } : { start: start + offset, text: value };
}
