import { createHash } from 'node:crypto';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { sql } from 'kysely';
import { DroverError } from '../../model/errors.ts';
import { formatOf } from '../format.ts';
import { inSnapshot, tableNames } from '../snapshot.ts';
import { type Database, now } from '../tables.ts';
import { type Counts, readCargo } from './cargo.ts';
import {
  EXPORT_VERSION,
  encode,
  type Header,
  MARK,
  MAX_LINE_BYTES,
  MAX_LINE_MB,
  type RecordLine,
  type Trailer,
} from './export-format.ts';

interface ExportOptions {
  /** Drover's own. */
  version: string;
  /** Gives an empty place to write to. It is called again when the export has to start again. */
  open(): Writable;
  signal?: AbortSignal;
}

export interface Moved {
  header: Header;
  counts: Counts;
}

/** Writes the board as it is at one moment, in the format that it has. Gives nothing where there is no board. */
export function exportBoard(db: Database, { version, open, signal }: ExportOptions): Promise<Moved | undefined> {
  return inSnapshot(db, async (snapshot) => {
    const format = (await tableNames(snapshot)).includes('meta') ? await formatOf(snapshot, version) : 0;
    if (format === 0) return undefined;
    await refuseHugeAttachment(snapshot);
    const header: Header = { drover: MARK, version: EXPORT_VERSION, format, writtenBy: version, at: now() };
    const counts: Counts = {};
    const lines = linesOf(snapshot, header, counts);
    // The snapshot must outlast the query that is under way when the output fails.
    await pipeline(lines, createGzip({ level: 3 }), open(), { signal }).finally(() => lines.return(undefined));
    return { header, counts };
  });
}

async function* linesOf(snapshot: Database, header: Header, counts: Counts): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  const hashed = (lines: string[]): Buffer => {
    const bytes = Buffer.from(`${lines.join('\n')}\n`);
    hash.update(bytes);
    return bytes;
  };
  yield hashed([JSON.stringify(header)]);
  for await (const { table, records } of readCargo(snapshot)) {
    yield hashed(records.map((values) => lineOf({ table, values })));
    counts[table] = (counts[table] ?? 0) + records.length;
  }
  yield Buffer.from(`${JSON.stringify({ end: true, sha256: hash.digest('hex') } satisfies Trailer)}\n`);
}

/** By its size alone, as PostgreSQL's driver ends the process when a value does not fit in a string. */
async function refuseHugeAttachment(snapshot: Database): Promise<void> {
  const isHuge = sql<boolean>`octet_length(content) > ${(MAX_LINE_BYTES / 4) * 3}`;
  const values = await snapshot.selectFrom('attachments').select('id').where(isHuge).limit(1).executeTakeFirst();
  if (values) throw tooLarge({ table: 'attachments', values });
}

function lineOf({ table, values }: RecordLine): string {
  const line = JSON.stringify({ table, values: encode(values) });
  if (Buffer.byteLength(line) > MAX_LINE_BYTES) throw tooLarge({ table, values });
  return line;
}

/** A backup that could not be restored is worse than an error now. */
const tooLarge = ({ table, values }: RecordLine): DroverError =>
  new DroverError(
    'record-too-large',
    `The record ${values.id ?? values.name} of ${table} takes over ${MAX_LINE_MB} MB in an export.`,
    "Back this board up with its database's own tools.",
  );
