import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';

export class LineTooLong extends Error {}

const LINE_FEED = 0x0a;
const GZIP_FIRST_BYTE = 0x1f;
/** `drover export - | gzip` packs it a second time. */
const MAX_PACKINGS = 2;

/** Unlike `readline`, it stops at a line that is longer than `limit` allows, before that fills the memory. */
export async function* readLines(input: Readable, limit: () => number): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let [parts, length]: [Buffer[], number] = [[], 0];
  const takeLine = (): string => {
    const line = decoder.decode(parts.length === 1 ? parts[0] : Buffer.concat(parts));
    [parts, length] = [[], 0];
    return line.endsWith('\r') ? line.slice(0, -1) : line;
  };
  for await (const chunk of await unpacked(input, MAX_PACKINGS)) {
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
async function unpacked(input: Readable, packings: number): Promise<AsyncIterable<Buffer>> {
  const chunks = input.iterator();
  const first = await chunks.next();
  async function* all(): AsyncGenerator<Buffer> {
    if (!first.done) yield first.value;
    yield* chunks;
  }
  if (packings === 0 || first.value?.[0] !== GZIP_FIRST_BYTE) return all();
  const gunzip = createGunzip({ chunkSize: 256 * 1024 });
  pipeline(Readable.from(all(), { objectMode: false }), gunzip, () => {});
  return unpacked(gunzip, packings - 1);
}
