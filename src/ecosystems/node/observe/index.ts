import { realpath } from 'node:fs/promises';
import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestReport } from '../../../model/tests.ts';
import { firstErrorIn } from '../../reports/failure-message.ts';
import { type Outcome, toResults } from '../../reports/outcome.ts';
import { readTap } from '../../reports/tap.ts';
import { writtenJunit } from '../../reports/written-junit.ts';
import { ExecutedShares } from './executed-shares.ts';
import { installProbe } from './install-probe.ts';
import { readJournals } from './journals.ts';
import { readV8Dumps } from './v8-dumps.ts';

interface TestRun {
  checkout: string;
  /** Where the command starts: the checkout, or a package in it. */
  cwd: string;
  /** Empty, outside the checkout, and writable by the command. */
  reportDir: string;
  nodeVersion: string;
  trackedFiles: readonly string[];
  coverage: boolean;
  focus?: readonly string[];
  /** Gets the folders of the packages that the run loads. */
  loaded?: Set<string>;
}

interface Observation {
  /** To add to the command's environment. */
  env: Record<string, string>;
  /** To put first on PATH, so that a command which sets NODE_OPTIONS keeps the probe. Mostly empty. */
  path: string[];
  /** Paths that the sandbox must show. */
  readOnly: string[];
  /** Call it once the command has ended, in whatever way, with its standard output and error interleaved. */
  read(output: string): Promise<TestReport>;
}

/** Prepares to observe one run of a repository's test command. docs/test-runners.md says how. */
export async function observeTests(run: TestRun): Promise<Observation> {
  const [checkout, cwd, reportDir] = await Promise.all([
    realpath(run.checkout),
    realpath(run.cwd),
    realpath(run.reportDir),
  ]);
  const { env, path, probe, installedAtMs } = await installProbe({ ...run, checkout, cwd, reportDir });

  async function read(output: string): Promise<TestReport> {
    const shares = new ExecutedShares(run.trackedFiles);
    const probed = await readJournals(reportDir, shares, run.loaded);
    if (env.NODE_V8_COVERAGE) await readV8Dumps(reportDir, checkout, shares);

    // Beside the probe's results, TAP in the output is a repetition of them, or comes from a test's subject.
    const sawTests = probed.some(({ group }) => !group);
    const printed = sawTests ? [] : readTap(output, relative(checkout, cwd));
    const direct = [...probed, ...printed];
    const outcomes = withReasons([...direct, ...(await writtenJunit(checkout, installedAtMs, direct))], output);

    const tests = toResults(outcomes, stabilizer([checkout, run.checkout], run.nodeVersion));
    const reported = outcomes.filter(({ group, status }) => !group || (status === 'failed' && !sawTests));
    const runners = [...new Set(reported.map(({ runner }) => runner))].sort();
    const executed = await shares.byFile(checkout);
    if (!run.focus?.length) return { runners, tests, executed };
    const loaded = run.focus.filter((file) => Object.hasOwn(executed, file));
    return { runners, tests, executed, missedLines: await shares.missedLines(checkout, loaded) };
  }

  return { env, path, readOnly: [probe], read };
}

function withReasons(outcomes: Outcome[], output: string): Outcome[] {
  const unexplained = ({ status, group, message }: Outcome) => status === 'failed' && group && !message;
  if (!outcomes.some(unexplained)) return outcomes;
  // A file's own report goes first, so that it is the one kept.
  const fallback = firstErrorIn(output) ?? 'The process failed, or did not finish.';
  return [
    ...outcomes.filter((outcome) => !unexplained(outcome)),
    ...outcomes.filter(unexplained).map((outcome) => ({ ...outcome, message: fallback })),
  ];
}

function stabilizer(checkouts: string[], nodeVersion: string): (text: string) => string {
  const roots = checkouts.flatMap((checkout) => [pathToFileURL(checkout).href, checkout]);
  const version = /\d+\.\d+\.\d+/.exec(nodeVersion)?.[0];
  return (text) => {
    const rooted = roots.reduce((rest, root) => rest.replaceAll(`${root}/`, '').replaceAll(root, '.'), text);
    return version ? rooted.replaceAll(version, '<node>') : rooted;
  };
}
