import type { CoverageRecord } from '../protocol.ts';
import { runsOf } from './reduce.ts';
import { lineOffsets, tokenOffsets } from './tokens.ts';

interface Position {
  line: number;
  column: number;
}

interface Span {
  start: Position;
  end: Position;
}

export interface IstanbulFile {
  statementMap: Record<string, Span>;
  fnMap: Record<string, { loc: Span }>;
  s: Record<string, number>;
  f: Record<string, number>;
}

/** nyc may rewrite a file and leave no source map. Its own counters then say what ran. */
export function fromIstanbul(file: string, text: string, counters: IstanbulFile): CoverageRecord {
  const lines = lineOffsets(text);
  const offsetOf = ({ line, column }: Position) => (lines[line - 1] ?? text.length) + column;
  const ran = new Uint8Array(text.length);
  const statements = Object.entries(counters.statementMap).map(([id, span]) => ({ span, count: counters.s[id] }));
  const functions = Object.entries(counters.fnMap).map(([id, { loc }]) => ({ span: loc, count: counters.f[id] }));
  const spans = statements.concat(functions);
  for (const { span, count } of spans) if (count) ran.fill(1, offsetOf(span.start), offsetOf(span.end));
  for (const { span, count } of spans) if (!count) ran.fill(0, offsetOf(span.start), offsetOf(span.end));
  const tokens = tokenOffsets(text);
  return { type: 'coverage', file, size: tokens.length, ran: runsOf(tokens.map((offset) => ran[offset] === 1)) };
}
