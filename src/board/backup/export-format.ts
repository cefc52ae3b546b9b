import { z } from 'zod';
import type { Values } from '../snapshot.ts';

/** The layout of the file, which is apart from the format of the board in it. */
export const EXPORT_VERSION = 1;
export const MARK = 'board-export';
/** A line must fit in one string, with room to spare. */
export const MAX_LINE_MB = 256;
export const MAX_LINE_BYTES = MAX_LINE_MB * 1024 * 1024;

/** The first line. Later versions keep these fields, so that this one can name them as it refuses. */
export const header = z.object({
  drover: z.literal(MARK),
  version: z.int().positive(),
  format: z.int().positive(),
  writtenBy: z.string(),
  at: z.iso.datetime(),
});
export type Header = z.infer<typeof header>;

export interface RecordLine {
  table: string;
  values: Values;
}

/** The last line. The hash is that of all lines before it, each with one line feed. */
export interface Trailer {
  end: true;
  sha256: string;
}

const encoded = (value: unknown): unknown =>
  value instanceof Uint8Array
    ? { base64: Buffer.from(value.buffer, value.byteOffset, value.length).toString('base64') }
    : value;

export const encode = (record: Values): Values =>
  Object.fromEntries(Object.entries(record).map(([column, value]) => [column, encoded(value)]));

const bytes = z.object({ base64: z.string() }).transform(({ base64 }) => Buffer.from(base64, 'base64'));
const values = z.record(z.string(), z.union([z.string(), z.number(), z.null(), bytes]));

/** Nothing for what `encode` cannot have written. */
export const decode = (found: unknown): Values | undefined => values.safeParse(found).data;
