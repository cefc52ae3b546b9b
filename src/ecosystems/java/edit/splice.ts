/** Offsets into the JavaScript string. */
export interface Span {
  start: number;
  end: number;
}

export interface Splice extends Span {
  text: string;
}

/** New text is written with `\n`, and gets the file's line ending. Splices at one place keep their order. */
export function splice(text: string, ...splices: readonly Splice[]): string {
  const ending = /\r?\n/.exec(text)?.[0] ?? '\n';
  let result = '';
  let at = 0;
  for (const one of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (one.start < at) throw new Error(`Two edits overlap on line ${lineAt(text, one.start)}.`);
    result += text.slice(at, one.start) + one.text.replace(/\r?\n/g, ending);
    at = one.end;
  }
  return result + text.slice(at);
}

export const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });

/** Counted from 1. */
export const lineAt = (text: string, at: number): number => text.slice(0, at).split('\n').length;

export function lineStart(text: string, at: number): number {
  const start = at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
  return start === 0 && at > 0 && text.startsWith('\uFEFF') ? 1 : start;
}

/** Before the line ending. */
export function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end < 0 ? text.length : end > at && text[end - 1] === '\r' ? end - 1 : end;
}

export const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? '';

export const beginsLine = (text: string, at: number): boolean => lineStart(text, at) + indentAt(text, at).length === at;

/** Takes the span's lines too, where nothing else is on them. */
export function removal(text: string, { start, end }: Span): Splice {
  const last = lineEnd(text, end);
  if (!beginsLine(text, start) || text.slice(end, last).trim() !== '') return { start, end, text: '' };
  return { start: lineStart(text, start), end: text.indexOf('\n', last) + 1 || text.length, text: '' };
}

/** Lines that nest with tabs, each on a new line in the file's manner. */
export const indented = (lines: string, indent: string, unit: string): string =>
  lines
    .split('\n')
    .map((line) => (line === '' ? '\n' : `\n${indent}${line.replace(/^\t+/, (tabs) => unit.repeat(tabs.length))}`))
    .join('');

/** Adds lines at the end, which keeps its line ending or its lack of one. */
export function appendLines(text: string, lines: string): string {
  const isEmpty = /^\uFEFF?$/.test(text);
  return splice(text, insertion(text.length, isEmpty || text.endsWith('\n') ? `${lines}\n` : `\n${lines}`));
}
