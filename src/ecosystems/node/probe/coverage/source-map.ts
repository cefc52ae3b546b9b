import path from 'node:path';
import { filePath } from '../own-file.ts';
import { lineOffsets } from './tokens.ts';

export type ReadText = (file: string) => string | undefined;

export interface Mapping {
  /** An offset in the script. */
  generated: number;
  line: number;
  column: number;
}

export interface MappedSource {
  file: string;
  content: string | undefined;
  mappings: Mapping[];
}

interface SourceMap {
  sourceRoot?: string;
  sources: string[];
  sourcesContent?: (string | null)[];
  mappings: string;
}

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
// Jest, Vitest and old Node put this before a module's first line, after its map was made.
const WRAPPER =
  /^(?:\(\{"Object\.<anonymous>":function\(.*?\)\{|'use strict';async \(.*?\)=>\{\{?|\(function \(exports, .*?\) \{ )/;
const MARKER = '//# sourceMappingURL=';

/** The sources that a script's map names, or nothing if it has no usable map. */
export function mappedSources(file: string, text: string, read: ReadText): MappedSource[] {
  const marker = text.lastIndexOf(MARKER);
  const url = marker < 0 ? undefined : /^\S+/.exec(text.slice(marker + MARKER.length))?.[0];
  if (!url) return [];
  const inline = url.startsWith('data:');
  const mapFile = inline ? file : path.resolve(path.dirname(file), filePath(url));
  try {
    const json = inline ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString() : read(mapFile);
    const map: SourceMap = JSON.parse(json ?? '');
    const root = path.resolve(path.dirname(mapFile), filePath(map.sourceRoot ?? ''));
    const sources = map.sources.map((source, index) => ({
      file: path.resolve(root, filePath(String(source))),
      content: map.sourcesContent?.[index] ?? undefined,
      mappings: [],
    }));
    decode(map.mappings, text, sources);
    return sources;
  } catch {
    return [];
  }
}

function decode(mappings: string, text: string, sources: MappedSource[]): void {
  const lines = lineOffsets(text);
  lines[0] = WRAPPER.exec(text)?.[0].length ?? 0;
  let source = 0;
  let line = 0;
  let column = 0;
  mappings.split(';').forEach((segments, index) => {
    let generated = lines[index] ?? text.length;
    for (const segment of segments.split(',')) {
      const [step = 0, toSource, toLine = 0, toColumn = 0] = numbersOf(segment);
      generated += step;
      if (toSource === undefined) continue;
      source += toSource;
      line += toLine;
      column += toColumn;
      sources[source]?.mappings.push({ generated, line, column });
    }
  });
}

/** Base64 VLQ: five bits a digit, the sixth continues, and the lowest bit of a number is its sign. */
function numbersOf(segment: string): number[] {
  const numbers: number[] = [];
  let value = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = BASE64.indexOf(character);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
    value = 0;
    shift = 0;
  }
  return numbers;
}
