import { constants } from 'node:fs';
import { type FileHandle, open, opendir, realpath } from 'node:fs/promises';
import { join } from 'node:path';

const LONGEST_LINE = 4_000_000;

/** Opens a regular file below `root`, a real path. A link on the way, a FIFO or a device gives nothing. */
async function openInside(root: string, path: string): Promise<FileHandle | undefined> {
  const file = join(root, path);
  let handle: FileHandle | undefined;
  try {
    if (!file.startsWith(`${root}/`) || (await realpath(file)) !== file) return undefined;
    handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    if ((await handle.stat()).isFile()) return handle;
  } catch {
    // Missing or unreadable: the same as not there.
  }
  await handle?.close();
  return undefined;
}

/** The file's text, unless it is larger than `maxBytes`. */
export async function readInside(root: string, path: string, maxBytes: number): Promise<string | undefined> {
  const handle = await openInside(root, path);
  try {
    return handle && (await handle.stat()).size <= maxBytes ? await handle.readFile('utf8') : undefined;
  } finally {
    await handle?.close();
  }
}

/** The text of the file's first `bytes`. */
export async function headInside(root: string, path: string, bytes: number): Promise<string> {
  const handle = await openInside(root, path);
  try {
    const head = await handle?.read(Buffer.alloc(bytes), 0, bytes, 0);
    return head?.buffer.toString('utf8', 0, head.bytesRead) ?? '';
  } finally {
    await handle?.close();
  }
}

/** The file's lines, a batch at a time. A line without an end in reach is cut, and so comes out damaged. */
export async function* linesInside(root: string, path: string): AsyncGenerator<{ lines: string[]; size: number }> {
  const handle = await openInside(root, path);
  if (!handle) return;
  let rest = '';
  for await (const chunk of handle.createReadStream({ encoding: 'utf8', highWaterMark: 1 << 18 })) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    if (rest.length > LONGEST_LINE) rest = '';
    yield { lines, size: chunk.length };
  }
}

interface Listing {
  files: string[];
  directories: string[];
  /** False if there were more than `maxEntries`. */
  complete: boolean;
}

/** The sorted paths, from `root`, of a directory's regular files and directories. Links are left out. */
export async function listInside(root: string, path: string, maxEntries: number): Promise<Listing> {
  const listing: Listing = { files: [], directories: [], complete: true };
  const directory = join(root, path);
  let entries = 0;
  try {
    if ((await realpath(directory)) !== directory) return listing;
    for await (const entry of await opendir(directory, { bufferSize: 256 })) {
      if (++entries > maxEntries) return { ...listing, complete: false };
      if (entry.isFile()) listing.files.push(join(path, entry.name));
      else if (entry.isDirectory()) listing.directories.push(join(path, entry.name));
    }
  } catch {
    // Missing or unreadable: the same as empty.
  }
  listing.files.sort();
  listing.directories.sort();
  return listing;
}
