import { Buffer, isUtf8 } from 'node:buffer';
import { Unreadable } from './limits.ts';
import type { PinFile, PinSource } from './pin.ts';

const SKIPPED_FOLDER =
  /(?:^|\/)(?:node_modules|bower_components|vendor|vendored|third[_-]party|\.yarn|_{0,2}(?:test[_-]?)?fixtures?_{0,2}|test[_-]?data|__mocks__|__snapshots__|cdk\.out|\.terraform|\.serverless|\.aws-sam)\//i;
const BOM = '\uFEFF';

export interface LoadedFile extends PinFile {
  bom: string;
}

/** False for other people's code and for test data. */
export function isOwnFile(path: string): boolean {
  return !SKIPPED_FOLDER.test(path);
}

/** Returns nothing for a file without `mentions`, whatever its size or encoding. */
export async function load(
  source: PinSource,
  path: string,
  maxBytes: number,
  mentions?: RegExp,
): Promise<LoadedFile | undefined> {
  const read = await source.readBytes(path);
  const bytes = Buffer.from(read.buffer, read.byteOffset, read.byteLength);
  // UTF-16 without a BOM passes for UTF-8, but its zero bytes give it away.
  const wide = bytes.includes(0);
  if (mentions && !isMentioned(bytes, mentions, wide)) return undefined;
  if (bytes.length > maxBytes) throw new Unreadable(`is larger than ${maxBytes / 1024 / 1024} MB`);
  if (wide || !isUtf8(bytes)) throw new Unreadable('is not UTF-8');
  const text = bytes.toString('utf8');
  return text.startsWith(BOM) ? { path, bom: BOM, text: text.slice(1) } : { path, bom: '', text };
}

/** Searches in overlapping windows, as a large file need not fit in a string. */
function isMentioned(bytes: Buffer, mentions: RegExp, wide: boolean): boolean {
  const [window, overlap] = [1024 * 1024, 1024];
  for (let start = 0; start < bytes.length; start += window) {
    const text = bytes.toString('latin1', start, start + window + overlap);
    if (mentions.test(wide ? text.replaceAll('\0', '') : text)) return true;
  }
  return false;
}
