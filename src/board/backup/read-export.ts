import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { codeOf, DroverError, messageOf } from '../../model/errors.ts';
import { BATCH } from '../snapshot.ts';
import { type Batch, TRAVELLING } from './cargo.ts';
import {
  decode,
  EXPORT_VERSION,
  type Header,
  header as headerShape,
  MARK,
  MAX_LINE_BYTES,
  MAX_LINE_MB,
  type RecordLine,
  type Trailer,
} from './export-format.ts';
import { LineTooLong, readLines } from './read-lines.ts';

export interface Export {
  header: Header;
  /** Only their end shows that the file is whole. */
  batches: AsyncIterable<Batch>;
}

const MAX_HEADER_BYTES = 4096;
const UNCHANGED = 'Nothing was imported. Copy the file again, or make another with: drover export';

export const damaged = (cause: string): DroverError =>
  new DroverError('export-damaged', `The export is damaged: ${cause}`, UNCHANGED);

const truncated = (): DroverError =>
  new DroverError('export-truncated', 'The export is cut off before its end.', UNCHANGED);

/** Refuses a file that is no export, or one of a later Drover, by its first line. */
export async function readExport(input: Readable, reader: { version: string; format: number }): Promise<Export> {
  let limit = MAX_HEADER_BYTES;
  const lines = readLines(input, () => limit);
  const first = await lines.next().catch((error: unknown) => {
    if (error instanceof LineTooLong) return { value: '' };
    throw explained(error);
  });
  const { data: header } = headerShape.safeParse(parsed(first.value ?? ''));
  if (!header) {
    if (first.value?.includes(`"drover":"${MARK}"`)) {
      const next = await lines.next().catch(() => undefined);
      throw next?.done ? truncated() : damaged('its header cannot be read.');
    }
    const why = first.value === undefined ? 'it is empty' : "it does not start with an export's header";
    throw new DroverError('not-an-export', `This is no export of a board: ${why}.`, 'Make one with: drover export');
  }
  if (header.version > EXPORT_VERSION || header.format > reader.format) {
    throw new DroverError(
      'export-too-new',
      `Drover ${header.writtenBy} wrote this export, in version ${header.version} with board format ${header.format}. Drover ${reader.version} reads up to version ${EXPORT_VERSION} and format ${reader.format}.`,
      'Upgrade Drover.',
    );
  }
  limit = MAX_LINE_BYTES;
  return { header, batches: batchesIn(first.value, lines) };
}

async function* batchesIn(first: string, lines: AsyncIterable<string>): AsyncGenerator<Batch> {
  const hash = createHash('sha256').update(`${first}\n`);
  let [batch, bytes]: [Batch | undefined, number] = [undefined, 0];
  let [number, ended] = [1, false];
  /** A line that cannot be read is damage, unless it is the last. */
  let unreadable: number | undefined;
  try {
    for await (const line of lines) {
      number++;
      if (line === '') continue;
      if (unreadable) throw damaged(`line ${unreadable} is no record.`);
      if (ended) throw damaged(`line ${number} comes after its end.`);
      const found: Partial<RecordLine & Trailer> = parsed(line) ?? {};
      const values = decode(found.values);
      if (found.end) {
        if (found.sha256 !== hash.digest('hex')) throw damaged('its checksum does not match what it holds.');
        ended = true;
      } else if (found.table && values) {
        if (!TRAVELLING.has(found.table)) throw damaged(`line ${number} names a table that no export has.`);
        hash.update(line).update('\n');
        if (batch && (batch.table !== found.table || batch.records.length >= BATCH.records || bytes >= BATCH.bytes)) {
          yield batch;
          [batch, bytes] = [undefined, 0];
        }
        batch ??= { table: found.table, records: [] };
        batch.records.push(values);
        bytes += line.length;
      } else unreadable = number;
    }
  } catch (error) {
    throw error instanceof LineTooLong ? damaged(`line ${number + 1} is over ${MAX_LINE_MB} MB.`) : explained(error);
  }
  if (!ended) throw truncated();
  if (batch) yield batch;
}

function parsed(line: string): object | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function explained(error: unknown): unknown {
  if (codeOf(error) === 'Z_BUF_ERROR') return truncated();
  return codeOf(error)?.startsWith('Z_') ? damaged(`it cannot be unpacked (${messageOf(error)}).`) : error;
}
