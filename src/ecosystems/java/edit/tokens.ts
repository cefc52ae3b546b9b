import { DroverError } from '../../../model/errors.ts';
import { lineAt, type Span } from './splice.ts';

export type Language = 'java' | 'kotlin' | 'groovy';

/** Both texts are as long as the file, so a match in them is a position in it. */
export interface Tokens {
  /** Comments and the contents of strings are spaces. What a string interpolates with `${…}` is code. */
  code: string;
  /** Only comments are spaces. */
  uncommented: string;
  /** Between their quotes. */
  strings: Span[];
  /** From each opening bracket to the one that closes it. */
  closing: Map<number, number>;
}

const MAX_DEPTH = 500;
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
/** In Groovy a slash begins a string where no value ends before it. */
const BEFORE_SLASHY = /(?:^|[=~(,:[{!&|?;+]|\b(?:return|case|assert))\s*$/;

export function languageOf(file: string): Language | undefined {
  if (file.endsWith('.java')) return 'java';
  if (/\.kts?$/.test(file)) return 'kotlin';
  return /\.(groovy|gradle)$/.test(file) ? 'groovy' : undefined;
}

export const brokenSource = (file: string, text: string, at: number, why: string): DroverError =>
  new DroverError('broken-source', `${file} does not parse: ${why} on line ${lineAt(text, at)}.`, 'Correct the file.');

/** Tells code from comments and strings in Java, Kotlin and Groovy. It needs no grammar, so new syntax is no obstacle. */
export function tokensOf(file: string, text: string): Tokens {
  const language = languageOf(file) ?? 'java';
  const code = text.split('');
  const uncommented = text.split('');
  const strings: Span[] = [];
  const closing = new Map<number, number>();
  const blank = (letters: string[], start: number, end: number): void => {
    for (let at = start; at < end; at++) if (text[at] !== '\n' && text[at] !== '\r') letters[at] = ' ';
  };

  function commentEnd(start: number): number | undefined {
    if (text.startsWith('//', start) || (start === 0 && text.startsWith('#!'))) {
      const ending = /[\r\n]/g;
      ending.lastIndex = start;
      return ending.exec(text)?.index ?? text.length;
    }
    if (!text.startsWith('/*', start)) return undefined;
    const marks = language === 'kotlin' ? /\/\*|\*\//g : /\*\//g;
    marks.lastIndex = start + 2;
    for (let depth = 1; depth > 0; ) {
      const mark = marks.exec(text);
      if (!mark) throw brokenSource(file, text, start, 'a comment is never closed');
      depth += mark[0] === '/*' ? 1 : -1;
    }
    return marks.lastIndex;
  }

  function quoteAt(at: number): string | undefined {
    const sign = text[at];
    if (sign === '"' || sign === "'") return text.startsWith(sign.repeat(3), at) ? sign.repeat(3) : sign;
    if (sign === '`' && language === 'kotlin') return sign;
    if (language !== 'groovy') return undefined;
    if (text.startsWith('$/', at)) return '$/';
    return sign === '/' && BEFORE_SLASHY.test(code.slice(Math.max(0, at - 200), at).join('')) ? sign : undefined;
  }

  function stringEnd(start: number, quote: string, depth: number): number {
    const close = quote === '$/' ? '/$' : quote;
    const isRaw = quote === '`' || quote === '$/' || (language === 'kotlin' && quote === '"""');
    const interpolates = language !== 'java' && quote.startsWith('"');
    let at = start + quote.length;
    // A raw string of Kotlin may end in quotes of its own.
    while (!text.startsWith(close, at) || (isRaw && quote === '"""' && text[at + 3] === '"')) {
      if (at >= text.length || (text[at] === '\n' && /^["'`]$/.test(quote))) {
        throw brokenSource(file, text, start, 'a string is never closed');
      }
      if (interpolates && text.startsWith('${', at)) {
        at = codeEnd(at + 2, at + 1, depth + 1);
        continue;
      }
      const length = text[at] === '\\' && !isRaw && (quote !== '/' || text[at + 1] === '/') ? 2 : 1;
      if (quote !== '`') blank(code, at, Math.min(at + length, text.length));
      at += length;
    }
    if (quote !== '`') strings.push({ start: start + quote.length, end: at });
    return at + close.length;
  }

  function codeEnd(start: number, opened: number | undefined, depth: number): number {
    if (depth > MAX_DEPTH) throw brokenSource(file, text, start, `it nests deeper than ${MAX_DEPTH}`);
    for (let at = start; at < text.length; ) {
      const sign = text[at] ?? '';
      const comment = commentEnd(at);
      const quote = comment === undefined ? quoteAt(at) : undefined;
      if (comment !== undefined) {
        for (const letters of [code, uncommented]) blank(letters, at, comment);
        at = comment;
      } else if (quote) at = stringEnd(at, quote, depth);
      else if (CLOSERS[sign]) at = codeEnd(at + 1, at, depth + 1);
      else if (!')]}'.includes(sign)) at++;
      else if (opened !== undefined && CLOSERS[text[opened] ?? ''] === sign) {
        closing.set(opened, at);
        return at + 1;
      } else throw brokenSource(file, text, at, `\`${sign}\` closes nothing`);
    }
    if (opened !== undefined) throw brokenSource(file, text, opened, `\`${text[opened]}\` is never closed`);
    return text.length;
  }

  codeEnd(0, undefined, 0);
  return { code: code.join(''), uncommented: uncommented.join(''), strings, closing };
}
