import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CONCURRENCY, throughDrover, throughLoop } from './contenders.ts';
import { type Fleet, publishedFleet, trivialFleet } from './fleets.ts';
import { type Cost, graphAgainstRivals, graphAtScale, TREE_SIZES } from './graph.ts';
import { idlePass, OPEN_PULL_REQUESTS } from './idle-pass.ts';
import { BOARD_SIZES, loopCosts } from './loop-cost.ts';
import { openPullRequests, REPOSITORIES as PULL_REQUESTS } from './pull-requests.ts';
import { type Bill, REPOSITORIES, repairFleet } from './remembering.ts';
import { scanAgainstDoctor } from './scan.ts';
import { SIZES, webTimes } from './web.ts';
import { CREWS, throughputs } from './workers.ts';

const MAX_RATIO = 1.15;
const MAX_PULL_REQUEST_RATIOS: Record<string, number> = { loop: 1.25, 'multi-gitter': 1 };
/** GitHub's limits over five minutes: 5,000 an hour that count, and 900 a minute in all. */
const MAX_REQUESTS = { counted: 416, all: 4500 };
const MAX_WEB_RATIO = 2;
const MAX_LOOP_RATIO = 1.5;
const MIN_WORKERS_RATIO = 6;
const MAX_MB = 300;
const MAX_AGENT_RUNS = 10;
const TRIVIAL_ROWS = 20;
const MEMORY_ROWS = 500;

/** Each warms its caches once. Then they run in the order ABBA, so that a machine which drifts favours neither. */
async function race(fleet: Fleet): Promise<{ drover: number; loop: number }> {
  const plans = `${fleet.dir}-plans`;
  await (await throughDrover(fleet)).writePlans(plans);
  await throughLoop(fleet, plans);
  const first = await throughLoop(fleet, plans);
  const drover = (await throughDrover(fleet)).seconds + (await throughDrover(fleet)).seconds;
  return { drover: drover / 2, loop: (first + (await throughLoop(fleet, plans))) / 2 };
}

function judge(figure: string, met: boolean, limit: string): string {
  if (!met) process.exitCode = 1;
  return `${figure}, ${met ? 'within' : 'OVER'} the limit of ${limit}`;
}

async function scanRace(dir: string): Promise<string> {
  const { drover, doctor } = await scanAgainstDoctor(dir);
  const ratio = drover.seconds / doctor.seconds;
  const times = `Drover ${drover.seconds.toFixed(1)} s, ncu --doctor ${doctor.seconds.toFixed(1)} s, ratio ${ratio.toFixed(2)}`;
  const runs = `${drover.testRuns} test runs against ${doctor.testRuns}`;
  return `${judge(times, ratio <= 0.5, '0.5')}\n  ${judge(runs, drover.testRuns <= 14, '14')}`;
}

const PARTS: Record<string, (dir: string) => Promise<string>> = {
  async real(dir) {
    const { drover, loop } = await race(await publishedFleet(dir));
    const figure = `Drover ${drover.toFixed(1)} s, loop ${loop.toFixed(1)} s, ratio ${(drover / loop).toFixed(2)}`;
    return judge(figure, drover / loop <= MAX_RATIO, String(MAX_RATIO));
  },
  async trivial(dir) {
    const { drover, loop } = await race(await trivialFleet(dir, TRIVIAL_ROWS));
    const perRow = (seconds: number): string => `${Math.round((seconds * 1000) / TRIVIAL_ROWS)} ms a row`;
    return `Drover ${perRow(drover)}, loop ${perRow(loop)}, ratio ${(drover / loop).toFixed(2)}`;
  },
  async memory(dir) {
    const { peakMb } = await throughDrover(await trivialFleet(dir, MEMORY_ROWS));
    return judge(`${Math.round(peakMb)} MB at the peak with ${MEMORY_ROWS} rows`, peakMb < MAX_MB, `${MAX_MB} MB`);
  },
  async 'pull-requests'(dir) {
    const { Drover: drover = NaN, ...others } = await openPullRequests(dir);
    const lines = Object.entries(others).map(([name, seconds]) => {
      const [ratio, limit = NaN] = [drover / seconds, MAX_PULL_REQUEST_RATIOS[name]];
      return `  ${judge(`${name} ${seconds.toFixed(1)} s, ratio ${ratio.toFixed(2)}`, ratio <= limit, String(limit))}`;
    });
    return [`Drover ${drover.toFixed(1)} s for ${PULL_REQUESTS} repositories`, ...lines].join('\n');
  },
  async 'idle-pass'(dir) {
    const { all, counted } = await idlePass(dir);
    return [
      `${OPEN_PULL_REQUESTS} open pull requests`,
      `  ${judge(`${all} requests`, all <= MAX_REQUESTS.all, String(MAX_REQUESTS.all))}`,
      `  ${judge(`${counted} that count`, counted <= MAX_REQUESTS.counted, String(MAX_REQUESTS.counted))}`,
    ].join('\n');
  },
  async web(dir) {
    const { times, startMs } = await webTimes(dir);
    const lines = Object.entries(times).map(([name, [few = NaN, many = NaN]]) => {
      const figure = `${name}: ${few.toFixed(1)} and ${many.toFixed(1)} ms, ratio ${(many / few).toFixed(2)}`;
      return `  ${judge(figure, many / few <= MAX_WEB_RATIO, String(MAX_WEB_RATIO))}`;
    });
    const starts = startMs.map((ms) => (ms / 1000).toFixed(1)).join(' and ');
    return [`${SIZES.join(' and ')} rows, served after ${starts} s`, ...lines].join('\n');
  },
  async 'loop-cost'(dir) {
    const lines = Object.entries(await loopCosts(dir)).map(([name, [few = NaN, many = NaN]]) => {
      const figure = `${name}: ${few.toFixed(2)} and ${many.toFixed(2)} ms, ratio ${(many / few).toFixed(2)}`;
      return judge(figure, many / few <= MAX_LOOP_RATIO, String(MAX_LOOP_RATIO));
    });
    return [`${BOARD_SIZES.join(' and ')} rows`, ...lines].join('\n  ');
  },
  async workers(dir) {
    const [one = NaN, many = NaN] = await throughputs(dir);
    const figure = `${CREWS.join(' and ')} workers: ${one.toFixed(2)} and ${many.toFixed(2)} rows a second, ratio ${(many / one).toFixed(2)}`;
    return judge(figure, many / one >= MIN_WORKERS_RATIO, `at least ${MIN_WORKERS_RATIO}`);
  },
  async graph(dir) {
    const { cold, warm, cruiser, revDep } = await graphAgainstRivals(dir);
    const against = (name: string, own: Cost, rival: string, theirs: Cost, limit: number): string => {
      const ratio = own.cpuSeconds / theirs.cpuSeconds;
      const figure = `${name} ${own.cpuSeconds.toFixed(2)} s, ${rival} ${theirs.cpuSeconds.toFixed(2)} s, ratio ${ratio.toFixed(2)}`;
      return `  ${judge(figure, ratio <= limit, String(limit))}`;
    };
    return [
      'CPU time',
      against('cold', cold, 'dependency-cruiser', cruiser, 0.2),
      against('warm', warm, 'rev-dep', revDep, 1),
    ].join('\n');
  },
  async 'graph-scale'(dir) {
    const lines = Object.entries(await graphAtScale(dir)).flatMap(([name, costs]) => {
      const [few, many] = costs as [Cost, Cost];
      const ratio = many.cpuSeconds / few.cpuSeconds;
      const figure = `${name}: ${few.cpuSeconds.toFixed(1)} and ${many.cpuSeconds.toFixed(1)} s, ratio ${ratio.toFixed(1)}`;
      return [
        judge(figure, ratio <= 12, '12'),
        judge(`${name}: ${Math.round(many.peakMb)} MB`, many.peakMb < 1500, '1500 MB'),
      ];
    });
    return [`${TREE_SIZES.join(' and ')} files, cold`, ...lines].join('\n  ');
  },
  scan: scanRace,
  async remembering(dir) {
    const [learning, forgetting] = [await repairFleet(dir, true), await repairFleet(dir, false)];
    const describe = ({ merged, repairs, judges, tokens }: Bill): string =>
      `${merged} of ${REPOSITORIES} merged, ${repairs} agent runs, ${judges} judge calls, ${tokens} tokens`;
    const met = learning.merged === REPOSITORIES && learning.repairs <= MAX_AGENT_RUNS;
    return [
      `token ratio ${(learning.tokens / forgetting.tokens).toFixed(2)}`,
      `  with: ${judge(describe(learning), met, `${MAX_AGENT_RUNS} agent runs`)}`,
      `  without: ${describe(forgetting)}`,
    ].join('\n');
  },
};

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(', ')}.`);

const root = await mkdtemp(join(tmpdir(), 'drover-bench-'));
try {
  console.log(`Concurrency ${CONCURRENCY}`);
  for (const [name, measure] of Object.entries(PARTS)) {
    if (chosen.length === 0 || chosen.includes(name)) console.log(`${name}: ${await measure(join(root, name))}`);
  }
} finally {
  await rm(root, { recursive: true, force: true });
}
