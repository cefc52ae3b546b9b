import { lstat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { readJunit } from './junit.ts';
import type { Outcome } from './outcome.ts';
import { listInside, readInside } from './untrusted-files.ts';

const NOT_SEARCHED = /^(node_modules|\.git|\.yarn|\.nyc_output|_*fixtures?_*|lcov-report)$/;
const MAX_DIRECTORIES = 3000;
const MAX_ENTRIES = 5000;
const MAX_FILE_BYTES = 8_000_000;
const MAX_TOTAL_BYTES = 32_000_000;

/**
 * The JUnit reports written below `root` after `sinceMs`. One that repeats the `known` outcomes is left out: it
 * comes from a reporter of a runner that was read directly.
 */
export async function writtenJunit(root: string, sinceMs: number, known: readonly Outcome[]): Promise<Outcome[]> {
  const reports: Outcome[][] = [];
  let bytes = 0;
  for await (const file of xmlFiles(root)) {
    const modified = (await lstat(join(root, file)).catch(() => undefined))?.mtimeMs ?? 0;
    const xml = modified > sinceMs ? await readInside(root, file, MAX_FILE_BYTES) : undefined;
    if (xml === undefined) continue;
    bytes += xml.length;
    if (bytes > MAX_TOTAL_BYTES) break;
    reports.push(readJunit(xml));
  }
  if (reports.length === 0) return [];
  const names = new Set(known.flatMap(({ file, titles }) => [file, titles.at(-1) ?? '']).map(wordsOf));
  return reports.filter((report) => !repeats(report, names)).flat();
}

async function* xmlFiles(root: string): AsyncGenerator<string> {
  const queue = ['.'];
  for (const directory of queue) {
    const { files, directories } = await listInside(root, directory, MAX_ENTRIES);
    yield* files.filter((file) => file.endsWith('.xml'));
    const searched = directories.filter((path) => !NOT_SEARCHED.test(basename(path)));
    queue.push(...searched.slice(0, MAX_DIRECTORIES - queue.length));
  }
}

/** Reporters put suite names before a test's title, each in its own way, so only the end of a name is compared. */
function repeats(report: Outcome[], known: Set<string>): boolean {
  const isKnown = (title: string) => {
    const words = wordsOf(title).split(' ').slice(-100);
    return words.some((word, start) => word !== '' && known.has(words.slice(start).join(' ')));
  };
  return report.filter(({ titles }) => titles.slice(-2).some(isKnown)).length * 2 > report.length;
}

function wordsOf(title: string): string {
  return title.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
}
