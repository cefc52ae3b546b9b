import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';

export class LineTooLong extends Error {}

const LINE_FEED = 0x0a;
const GZIP_FIRST_BYTE = 0x1f;

/** Unlike `readline`, it stops at a line that is longer than `limit` allows, before that fills the memory. */
export async function* readLines(input: Readable, limit: () => number): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let [parts, length]: [Buffer[], number] = [[], 0];
  const takeLine = (): string => {
    const line = decoder.decode(parts.length === 1 ? parts[0] : Buffer.concat(parts));
    [parts, length] = [[], 0];
    return line.endsWith('\r') ? line.slice(0, -1) : line;
  };
  for await (const chunk of await unpacked(input)) {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(LINE_FEED, start);
      const end = found < 0 ? chunk.length : found;
      parts.push(chunk.subarray(start, end));
      length += end - start;
      if (length > limit()) throw new LineTooLong();
      if (found >= 0) yield takeLine();
      start = end + 1;
    }
  }
  if (length > 0) yield takeLine();
}

/** People unpack an export to read it, and browsers do so unasked. */
async function unpacked(input: Readable): Promise<AsyncIterable<Buffer>> {
  const chunks = input.iterator();
  const first = await chunks.next();
  async function* all(): AsyncGenerator<Buffer> {
    if (!first.done) yield first.value;
    yield* chunks;
  }
  if (first.value?.[0] !== GZIP_FIRST_BYTE) return all();
  return pipeline(Readable.from(all(), { objectMode: false }), createGunzip({ chunkSize: 256 * 1024 }), () => {});
}
