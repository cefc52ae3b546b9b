import { lstat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { readJunit } from './junit.ts';
import { cutShort, type Outcome } from './outcome.ts';
import { headInside, listInside, readInside } from './untrusted-files.ts';

const NOT_SEARCHED = /^(node_modules|\.git|\.yarn|\.nyc_output|_*fixtures?_*|lcov-report)$/;
const MAX_DIRECTORIES = 3000;
const MAX_ENTRIES = 5000;
const MAX_FILE_BYTES = 8_000_000;
const MAX_TOTAL_BYTES = 32_000_000;
const HEAD_BYTES = 64_000;

/**
 * The JUnit reports written below `root` after `sinceMs`. One that repeats the `known` outcomes comes from a
 * reporter of a runner that was read directly. That is a guess, so its failures stay unless they are known too.
 */
export async function writtenJunit(root: string, sinceMs: number, known: readonly Outcome[]): Promise<Outcome[]> {
  const reports: Outcome[][] = [];
  let bytes = 0;
  for await (const file of xmlFiles(root)) {
    const stats = await lstat(join(root, file)).catch(() => undefined);
    if (!stats || stats.mtimeMs <= sinceMs) continue;
    if (stats.size > MAX_FILE_BYTES || bytes + stats.size > MAX_TOTAL_BYTES) {
      // Coverage reports are XML too, and often large.
      if ((await headInside(root, file, HEAD_BYTES)).includes('<testsuite')) reports.push([cutShort('junit', '')]);
    } else {
      bytes += stats.size;
      reports.push(readJunit((await readInside(root, file, MAX_FILE_BYTES)) ?? ''));
    }
  }
  if (reports.length === 0) return [];
  const all = namesOf(known);
  const notPassed = namesOf(known.filter(({ status }) => status !== 'passed'));
  return reports.flatMap((report) => {
    const repeats = report.filter((outcome) => isAmong(all, outcome)).length * 2 > report.length;
    return repeats ? report.filter((outcome) => outcome.status === 'failed' && !isAmong(notPassed, outcome)) : report;
  });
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

function namesOf(outcomes: readonly Outcome[]): Set<string> {
  return new Set(outcomes.flatMap(({ file, titles }) => [file, titles.at(-1) ?? '']).map(wordsOf));
}

/** Reporters put suite names before a test's title, each in its own way, so only the end of a name is compared. */
function isAmong(known: Set<string>, { titles }: Outcome): boolean {
  const isKnown = (title: string) => {
    const words = wordsOf(title).split(' ').slice(-100);
    return words.some((word, start) => word !== '' && known.has(words.slice(start).join(' ')));
  };
  return titles.slice(-2).some(isKnown);
}

function wordsOf(title: string): string {
  return title.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();
}
