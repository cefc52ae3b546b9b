import { DroverError } from '../model/errors.ts';
import type { CheckoutRequest } from '../workspace/workspace.ts';
import { importLines } from './imports.ts';
import { type Investigation, judgeUpdates, librarianOf, type ScanTools } from './investigation.ts';
import type { Subject } from './laboratory.ts';
import type { ScanSettings } from './options.ts';
import { findOutdated, type Outdated } from './outdated.ts';
import { withPremises } from './premises.ts';
import { examine } from './proposed/examine.ts';
import { proposalOf } from './proposed/proposal.ts';
import { blankReport, type ScanReport } from './report.ts';
import { survey } from './survey.ts';
import { passedOver, takeStock, unverifiedWhole } from './take-stock.ts';

interface ScanRequest extends CheckoutRequest {
  /** Makes `commit` a pull request for this one, whose updates are tried in place of the newest. */
  base?: string;
}

/** Finds by experiment which of a commit's updates break it. */
export async function scan(request: ScanRequest, settings: ScanSettings, tools: ScanTools): Promise<ScanReport> {
  const { mirror, base, commit, branch } = request;
  const started = performance.now();
  const seconds = (): number => Math.round(performance.now() - started) / 1000;
  const timeUp = new AbortController();
  const late = new DroverError('stopped', `The scan ran out of its ${settings.timeoutSeconds} seconds.`);
  const timer = setTimeout(() => timeUp.abort(late), settings.timeoutSeconds * 1000);
  const explain = (error: unknown): string => {
    request.signal.throwIfAborted();
    if (!timeUp.signal.aborted) throw error;
    return late.message;
  };
  const findings = blankReport({ repo_url: mirror.source, branch_name: branch, commit_sha: commit });
  try {
    await mirror.fetch(commit);
    const proposal = base === undefined ? undefined : await proposalOf(mirror, base, commit);
    findings.base_sha = proposal?.base ?? '';
    const signal = AbortSignal.any([request.signal, timeUp.signal]);
    await withPremises({ mirror, branch, signal, commit: proposal?.base ?? commit }, tools, (premises, library) => {
      const investigation = { premises, library, settings, tools, explain, findings, seconds };
      return proposal ? examine(investigation, mirror, proposal) : investigate(investigation);
    });
  } catch (error) {
    findings.reports.push(
      unverifiedWhole('(repository)', { language: settings.ecosystems[0] ?? 'nodejs', dir: '.' }, explain(error)),
    );
  } finally {
    clearTimeout(timer);
  }
  const { adviser, secrets } = tools;
  const { input = 0, output = 0 } = (await adviser?.tokens()) ?? {};
  const report: ScanReport = {
    ...{ ...findings, total_duration_seconds: seconds(), total_input_tokens: input, total_output_tokens: output },
    model_name: input + output > 0 ? (adviser?.name ?? '') : '',
  };
  return JSON.parse(JSON.stringify(report), (_, value) => (typeof value === 'string' ? secrets.mask(value) : value));
}

async function investigate(investigation: Investigation): Promise<void> {
  const { premises, library, settings, tools, findings, seconds } = investigation;
  const roots = await tools.parts.find(library.checkout, settings.ecosystems);
  if (roots.length === 0) findings.notes.push(`No manifest of ${settings.ecosystems.join(', ')} was found.`);
  const { open, updatesOf } = librarianOf(library);
  const looking = roots.map(async (root): Promise<Subject & Outdated> => {
    const subject = await survey(root, premises);
    if (subject.dependencies.length === 0) return { ...subject, candidates: [], unknown: [], skipped: [] };
    return { ...subject, ...(await findOutdated(subject, await open(root), settings)) };
  });
  const [imports, ...subjects] = await Promise.all([importLines(library.checkout), ...looking]);
  const candidates = takeStock(subjects, settings, findings);
  findings.notes.push(...passedOver(library.checkout.files, subjects, settings));
  findings.scan_result.scan_duration_seconds = seconds();
  findings.reports.push(...(await judgeUpdates(investigation, { subjects, candidates, imports, updatesOf })));
}
