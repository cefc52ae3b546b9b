import type { Hosted } from '../../forges/hosts.ts';
import { maskLog } from '../../integrations/secrets.ts';
import type { Check } from '../../model/check.ts';
import type { GateComparison, GateSummary } from '../../model/evidence.ts';
import type { Attachments } from '../../model/stage.ts';
import { keyError } from '../../repair/signature.ts';
import { symptomsIn } from '../../repair/symptoms.ts';
import { counterpartOf, JOB_PREFIX } from '../../verify/ci-standing.ts';
import { failingLinesOf } from '../../verify/gate-run.ts';
import type { Services } from '../services.ts';

/** A matrix fails alike in many jobs, and each log is a download. */
const MAX_LOGS = 5;

/** The failing jobs that the change is to blame for, in the form of gates, which is what repair understands. */
export async function regressingJobs(
  { crew }: Services,
  { forge, repository }: Hosted,
  { failed, onBase }: Record<'failed' | 'onBase', readonly Check[]>,
  attachments: Attachments,
): Promise<GateComparison[]> {
  const logOf = async (check: Check | undefined): Promise<string> =>
    check ? maskLog(crew.secrets, await forge.ci.log(repository, check)) : '';
  const summaryOf = async ({ name, state }: Check, log: string): Promise<GateSummary> => ({
    ...{ name: JOB_PREFIX + name, kind: 'test', command: name, durationMs: 0, runners: [] },
    ...(state === 'failed' ? { result: 'failed', exitCode: 1 } : { result: 'passed', exitCode: 0 }),
    ...{ tests: { passed: 0, failed: 0, skipped: 0 }, log: await attachments.attach(log) },
  });

  const gates: GateComparison[] = [];
  for (const check of failed) {
    const counterpart = counterpartOf(check, onBase);
    const before = counterpart?.state === 'failed' || counterpart?.state === 'passed' ? counterpart : undefined;
    const failedBefore = before?.state === 'failed';
    const reads = failedBefore || gates.length < MAX_LOGS;
    const [log, oldLog] = reads ? [await logOf(check), await logOf(before)] : ['', ''];
    if (failedBefore && !keyError(symptomsIn(log, oldLog).newOutput.split('\n'))) continue;
    gates.push({
      ...{ name: JOB_PREFIX + check.name, kind: 'test', verdict: 'regressed', counts: {}, tests: [] },
      cause: failedBefore ? 'fails in a new way' : 'fails',
      ...{ before: before && (await summaryOf(before, oldLog)), after: await summaryOf(check, log) },
      failingLines: failingLinesOf(log),
    });
  }
  return gates;
}
