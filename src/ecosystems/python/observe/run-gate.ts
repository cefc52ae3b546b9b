import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { TestReport } from '../../../model/tests.ts';
import type { Attempt, Gate, GateOptions } from '../../ecosystem.ts';
import { granted } from '../../environment.ts';
import type { Shell } from '../../part.ts';
import { toResults } from '../../reports/outcome.ts';
import { writtenJunit } from '../../reports/written-junit.ts';
import { freshFolder, type Session } from '../session.ts';
import { type Journals, readJournals } from './journals.ts';
import { pythonFailure } from './python-failure.ts';

interface Observed {
  attempt: Attempt;
  /** The files of installed packages that were imported, where that is known. */
  modules?: Set<string>;
}

export async function runGate(session: Session, shell: Shell, gate: Gate, options: GateOptions): Promise<Observed> {
  const { site, checkout } = session;
  const { grant, timeoutMs, focus = [], coverage = true } = options;
  const folder =
    gate.kind === 'test' ? await freshFolder(session, `journals-${randomBytes(4).toString('hex')}`) : undefined;
  const probe = folder && {
    ...{ DROVER_PROBE: folder, DROVER_PROBE_ROOT: checkout.dir, DROVER_PROBE_LINES: coverage ? '1' : '' },
    PYTEST_PLUGINS: 'drover_pytest',
  };
  const started = Date.now();
  const result = await site.run(['/bin/sh', '-c', gate.command], {
    ...{ ...shell, cwd: join(checkout.dir, gate.dir), network: grant?.network, limits: timeoutMs ? { timeoutMs } : {} },
    // With a fixed seed, tests that are named after the members of a set keep their names.
    env: {
      ...shell.env,
      PYTHONDONTWRITEBYTECODE: '',
      PYTHONHASHSEED: '0',
      ...granted(session.options.env, grant),
      ...probe,
    },
  });
  const stable = (text: string): string => withoutPlaces(text, session);
  const output = stable(result.output);
  if (!folder) return { attempt: { ...result, output, runners: [], tests: [], executed: {} } };

  const journals = await readJournals(folder, checkout.dir);
  await rm(folder, { recursive: true, force: true });
  const heard = journals.outcomes.map((outcome) =>
    outcome.status === 'failed' ? { ...outcome, message: pythonFailure(stable(outcome.message ?? output)) } : outcome,
  );
  const written = journals.runners.length === 0 ? await writtenJunit(checkout.dir, started, []) : [];
  const runners = written.length > 0 ? ['junit'] : journals.runners;
  const tests = toResults([...heard, ...written], (text) => stable(text).replace(/\b0x[\da-f]{8,}/g, '0x'));
  const seen = coverage ? eyesightOf(journals, new Set(checkout.files), focus) : { executed: {}, unmeasured: true };
  return { attempt: { ...result, output, runners, tests, ...seen }, modules: journals.modules };
}

function eyesightOf(
  { lines }: Journals,
  tracked: ReadonlySet<string>,
  focus: readonly string[],
): Omit<TestReport, 'runners' | 'tests'> {
  const files = [...lines].filter(([file]) => tracked.has(file));
  const missed = files.map(
    ([file, { code, ran }]) => [file, [...code].filter((line) => !ran.has(line)), code.size] as const,
  );
  return {
    executed: Object.fromEntries(missed.map(([file, { length }, size]) => [file, size > 0 ? 1 - length / size : 1])),
    missedLines: Object.fromEntries(
      missed.flatMap(([file, numbers]) => (focus.includes(file) ? [[file, numbers]] : [])),
    ),
  };
}

/** pytest names the virtualenv's files by a relative path where that is shorter. */
function withoutPlaces(text: string, { checkout, site, sitePackages }: Session): string {
  const inScratch = sitePackages.slice(site.scratch.length).replaceAll('.', '\\.');
  return text
    .replaceAll(sitePackages, 'site-packages')
    .replace(new RegExp(`(?<![./])(?:\\.\\./){1,30}[\\w./-]{0,200}?${inScratch}`, 'g'), 'site-packages')
    .replaceAll(`${checkout.dir}/`, '')
    .replaceAll(checkout.dir, '.')
    .replaceAll(site.scratch, '<scratch>');
}
