import path from 'node:path';
import { ownFile } from '../own-file.ts';
import { type MappedSource, mappedSources, type ReadText } from './source-map.ts';
import { lineOffsets, tokenOffsets } from './tokens.ts';

/** Where the tokens of one file ended up in a script that V8 ran. */
export interface Projection {
  file: string;
  /** For each token, the script's offsets that stand for it. It ran if there are some and all of them did. */
  tokens: number[][];
  mapped?: boolean;
}

interface Script {
  /** Relative to the checkout. */
  file: string;
  /** As V8 saw it, after any transform. */
  text: string;
}

const ISTANBUL_COUNTER = /\b_*cov_[\w$]+(\(\))?\.[sf]\[/;
const MAX_TYPES_SHARE = 0.5;

export function project(checkout: string, { file, text }: Script, read: ReadText): Projection[] {
  const absolute = path.join(checkout, file);
  const onDisk = read(absolute)?.replace(/^\ufeff/, '');
  if (onDisk === undefined) return [];
  const start = text.indexOf(onDisk);
  const sources = mappedSources(absolute, text, read);
  const projections: Projection[] = [];

  for (const source of sources) {
    // A transform's map may name the file by its base name or from the project's root.
    const itself = sources.length === 1 && start < 0 && read(source.file) === undefined;
    const original = itself ? file : ownFile(checkout, source.file);
    if (original === undefined || (original === file && start >= 0)) continue;
    const content = read(path.join(checkout, original));
    if (content === undefined) continue;
    if (sameText(content, source.content)) {
      const tokens = throughMap(content, tokenOffsets(content), source, sources.length > 1);
      projections.push({ file: original, tokens: padded(tokens, content) });
    } else if (original === file && source.content !== undefined) {
      // Of two transforms in memory only the second left a map, which leads to what the first made.
      const tokens = throughMap(source.content, sharedOffsets(source.content, content), source, false);
      projections.push({ file, tokens: padded(tokens, content) });
    }
  }
  if (projections.some((projection) => projection.file === file)) return projections;

  // Without a map the script stands in for its file. Istanbul's tables run at load, and would swamp the code.
  if (start < 0 && ISTANBUL_COUNTER.test(text)) return projections;
  const offsets = start < 0 ? sharedOffsets(text, onDisk) : codeOffsets(onDisk).map((offset) => start + offset);
  const mapped = sources.some((source) => read(source.file) !== undefined);
  const tokens = offsets.map((offset) => [offset]);
  return projections.concat({ file, tokens: start < 0 ? padded(tokens, onDisk) : tokens, mapped });
}

/** What a transform drops is taken for types, up to a point. Or a stub that replaced a file would be all of it. */
function padded(tokens: number[][], original: string): number[][] {
  const missing = Math.ceil(tokenOffsets(original).length * (1 - MAX_TYPES_SHARE)) - tokens.length;
  return tokens.concat(Array.from({ length: Math.max(missing, 0) }, () => []));
}

/** A map made from other text is stale, or describes a step in between. */
function sameText(content: string, mapped: string | undefined): boolean {
  return mapped === undefined || mapped.replace(/\s/g, '') === content.replace(/\s/g, '');
}

/** TypeScript puts its helpers before this line, and they are not the repository's code. */
function codeOffsets(text: string): number[] {
  const preamble = /^Object\.defineProperty\(exports, "__esModule", \{ value: true \}\);$/m.exec(text);
  const compiled = preamble && /^("use strict";\s*)?(\/[/*][\s\S]*?)?var __\w+ = \(this &&/.test(text);
  const from = compiled ? preamble.index + preamble[0].length : 0;
  return tokenOffsets(text).filter((offset) => offset >= from);
}

/** The tokens of a script that its original has too. What a transform adds comes first, so the last are kept. */
function sharedOffsets(text: string, original: string): number[] {
  const wordAt = (source: string, offset: number) => /^['"`]?([\w$]*)/.exec(source.slice(offset, offset + 40))?.[1];
  const unmatched = new Map<string | undefined, number>();
  for (const offset of tokenOffsets(original)) {
    const word = wordAt(original, offset);
    unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  }
  const isShared = (offset: number) => {
    const word = wordAt(text, offset);
    const left = unmatched.get(word) ?? 0;
    unmatched.set(word, left - 1);
    return left > 0;
  };
  return tokenOffsets(text).reverse().filter(isShared).reverse();
}

function throughMap(content: string, offsets: number[], { mappings }: MappedSource, bundled: boolean): number[][] {
  const lines = lineOffsets(content);
  const generatedAt = new Map<number, number[]>();
  for (const { generated, line, column } of mappings) {
    const offset = (lines[line] ?? content.length) + column;
    const known = generatedAt.get(offset);
    if (known) known.push(generated);
    else generatedAt.set(offset, [generated]);
  }
  const anchors = Array.from(generatedAt.keys()).sort((a, b) => a - b);

  const tokens: number[][] = [];
  let line = 0;
  let next = 0;
  for (const offset of offsets) {
    while ((lines[line + 1] ?? Infinity) <= offset) line++;
    while ((anchors[next] ?? Infinity) <= offset) next++;
    // The nearest mapping on the token's line: before it, or else after it.
    const before = anchors[next - 1] ?? -1;
    const after = anchors[next] ?? Infinity;
    const anchor = before >= (lines[line] ?? 0) ? before : after < (lines[line + 1] ?? Infinity) ? after : -1;
    const generated = generatedAt.get(anchor);
    // A compiler drops only types. A bundler also drops unused code, which did not run.
    if (generated || bundled) tokens.push(generated ?? []);
  }
  return tokens;
}
