import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { Browser } from 'playwright-core';
import { openBoard } from '../src/board/open-board.ts';
import { startBrowser } from '../tests/support/chromium.ts';
import { LARGE, largeBoard } from '../tests/support/large-board.ts';

export const SIZES = [5000, 50_000] as const;

const CLI = join(import.meta.dirname, '../dist/cli.js');
const TOKEN = 'the-benchmark-s-own-token';
const [WARM_UP, ROUNDS, PAGE_LOADS, FRAMES] = [20, 100, 9, 600];

const rows = `/api/rows?migration=${LARGE}`;
const REQUESTS: Record<string, (size: number, round: number) => string> = {
  'the overview': () => `/api/overview?migration=${LARGE}`,
  'the first page': () => rows,
  'a page in the middle, by name': (size, round) => `${rows}&sort=name&offset=${size / 2 + round}`,
  'a page of stuck rows, latest first': () => `${rows}&status=stuck&sort=changed&order=desc`,
  'a page of a search': () => `${rows}&search=billing`,
  // The spaces make it a search that the server has not seen.
  'a search, the first time': (_, round) => `${rows}&search=billing${'+'.repeat(round + 1)}`,
};
const PAGES = { 'loading the overview': ['/', '.burn-up svg'], 'loading the table': ['/rows', '[data-row]'] };

const quantile = (times: number[], part: number): number =>
  times.toSorted((a, b) => a - b)[Math.floor(times.length * part)] ?? NaN;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function serverOn(home: string, size: number) {
  await mkdir(home, { recursive: true });
  await largeBoard(home, size);
  const env = { DROVER_HOME: home, DROVER_TOKEN: TOKEN };
  const started = performance.now();
  const child = execa({ env, extendEnv: false, reject: false })`${process.execPath} ${CLI} serve --port 0 --no-link`;
  const url = /http\S+/.exec(String(await once(child.stdout, 'data')))?.[0] ?? '';
  const board = await openBoard({ home, version: '0.0.0', create: false });
  return { size, url, board, child, startMs: performance.now() - started };
}

type Served = Awaited<ReturnType<typeof serverOn>>;

/** Another process edits a row before each request, so that no answer can be the one before. */
async function request({ url, board, size }: Served, path: string, round: number): Promise<number> {
  await board.set(((round * 7919) % size) + 1, 'note', `${path} ${round}`, 'pat');
  // Within the server's limit on requests.
  await sleep(5);
  return timed(async () => {
    const response = await fetch(url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
    const answer = await response.json();
    if (!(answer.rows?.length === 100 || answer.total === size)) throw new Error(`${path} gave no whole answer.`);
  });
}

async function signedIn(browser: Browser, { url }: Served) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
  await page.goto(`${url}/#token=${TOKEN}`);
  await page.waitForSelector('h1');
  return page;
}

/** The times between frames while the table scrolls by three rows in each, from its middle. */
const SCROLL = `(async () => {
  const grid = document.querySelector('[role=grid]');
  const frame = () => new Promise(requestAnimationFrame);
  grid.scrollTop = grid.scrollHeight / 2;
  const times = [];
  for (let last = await frame(); times.length < ${FRAMES}; ) {
    grid.scrollTop += 120;
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  return times;
})()`;

/** Milliseconds for each size. The sizes take turns, so that a machine which drifts favours neither. */
export async function webTimes(dir: string): Promise<{ times: Record<string, number[]>; startMs: number[] }> {
  const servers: Served[] = [];
  const browser = await startBrowser();
  const times: Record<string, number[]> = {};
  async function medians(rounds: number, skipped: number, measure: (index: number, round: number) => Promise<number>) {
    const all: number[][] = servers.map(() => []);
    for (let round = 0; round < rounds + skipped; round++)
      for (const [index, own] of all.entries()) own.push(await measure(index, round));
    return all.map((own) => quantile(own.slice(skipped), 0.5));
  }
  try {
    for (const size of SIZES) servers.push(await serverOn(join(dir, String(size)), size));
    for (const [name, pathFor] of Object.entries(REQUESTS)) {
      times[name] = await medians(ROUNDS, WARM_UP, (index, round) =>
        request(servers[index], pathFor(SIZES[index], round), round),
      );
    }
    const pages = await Promise.all(servers.map((server) => signedIn(browser, server)));
    for (const [name, [path, shown]] of Object.entries(PAGES)) {
      times[name] = await medians(PAGE_LOADS, 1, async (index) => {
        await pages[index].goto('about:blank');
        return timed(() =>
          pages[index].goto(`${servers[index].url}/#${path}`).then(() => pages[index].locator(shown).first().waitFor()),
        );
      });
    }
    const frames: number[][] = [];
    for (const page of pages) frames.push(await page.evaluate(SCROLL));
    times['a frame of scrolling'] = frames.map((own) => quantile(own, 0.5));
    times['a frame of scrolling, 95th percentile'] = frames.map((own) => quantile(own, 0.95));
    return { times, startMs: servers.map(({ startMs }) => startMs) };
  } finally {
    await browser.close();
    for (const { child, board } of servers) await Promise.all([child.kill(), child, board.close()]);
  }
}
