import type { Finding } from '../../../model/finding.ts';

const HEADER =
  /^.{0,40}(\/\/|\*).*(\b(auto-?generated|generated (by|from|with|file|code)|do not (edit|modify)|webpackBootstrap)\b|@generated)/im;
const SOURCE_MAP = /^\/[/*][#@] sourceMappingURL=/m;
const HEADER_LENGTH = 1000;

/** What a person must know about an edit to this file, if a tool wrote it. */
export function generatedFinding(file: string, text: string): Finding | undefined {
  const hasHeader = HEADER.test(text.slice(0, HEADER_LENGTH));
  if (!hasHeader && !SOURCE_MAP.test(text)) return undefined;
  const sign = hasHeader ? 'header' : 'sourceMappingURL';
  const message = `A rule rewrote this file, whose ${sign} says that it is generated. The next build undoes that, unless its source is mended too.`;
  return { code: 'generated-code', file, message, needsPerson: true };
}
