import { open } from 'node:fs/promises';
import { inflateRawSync } from 'node:zlib';

interface JarEntry {
  name: string;
  deflated: boolean;
  size: number;
  offset: number;
}

const END_MARK = Buffer.from('PK\x05\x06', 'latin1');
const ENTRY_MARK = 0x02014b50;
const MAX_END_BYTES = 66_000;
const MAX_DIRECTORY_BYTES = 16_000_000;
const MAX_ENTRY_BYTES = 4_000_000;
const MAX_PACKAGES = 20;

/** None for a file that is no plain zip archive. Only its directory is read. */
export async function jarEntries(jar: string): Promise<JarEntry[]> {
  const entries: JarEntry[] = [];
  const tail = await bytesOf(jar, -MAX_END_BYTES, MAX_END_BYTES);
  const end = tail.lastIndexOf(END_MARK);
  if (end < 0 || end + 22 > tail.length) return [];
  const directory = await bytesOf(
    jar,
    tail.readUInt32LE(end + 16),
    Math.min(tail.readUInt32LE(end + 12), MAX_DIRECTORY_BYTES),
  );
  for (let at = 0; at + 46 <= directory.length && directory.readUInt32LE(at) === ENTRY_MARK; ) {
    const nameEnd = at + 46 + directory.readUInt16LE(at + 28);
    entries.push({
      name: directory.toString('utf8', at + 46, nameEnd),
      deflated: directory.readUInt16LE(at + 10) === 8,
      size: directory.readUInt32LE(at + 20),
      offset: directory.readUInt32LE(at + 42),
    });
    at = nameEnd + directory.readUInt16LE(at + 30) + directory.readUInt16LE(at + 32);
  }
  return entries;
}

/** Nothing for an entry that is damaged or too large. */
export async function entryText(jar: string, { deflated, size, offset }: JarEntry): Promise<string | undefined> {
  if (size > MAX_ENTRY_BYTES) return undefined;
  try {
    const header = await bytesOf(jar, offset, 30);
    const data = await bytesOf(jar, offset + 30 + header.readUInt16LE(26) + header.readUInt16LE(28), size);
    return (deflated ? inflateRawSync(data, { maxOutputLength: MAX_ENTRY_BYTES }) : data).toString('utf8');
  } catch {
    return undefined;
  }
}

/** The outermost Java packages that hold classes. */
export function packagesOf(entries: readonly Pick<JarEntry, 'name'>[]): string[] {
  const folders = entries.flatMap(({ name }) => /^([\w/]{1,200})\/[^/]+\.class$/.exec(name)?.[1] ?? []);
  return outermost(folders.map((folder) => folder.replaceAll('/', '.'))).slice(0, MAX_PACKAGES);
}

export function outermost(packages: readonly string[]): string[] {
  const kept: string[] = [];
  for (const name of [...new Set(packages)].sort()) if (!name.startsWith(`${kept.at(-1)}.`)) kept.push(name);
  return kept;
}

/** A negative position counts from the end. */
async function bytesOf(file: string, position: number, length: number): Promise<Buffer> {
  const handle = await open(file);
  try {
    const from = position < 0 ? Math.max(0, (await handle.stat()).size + position) : position;
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, from);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}
