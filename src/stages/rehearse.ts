import { kindOf } from '../migration/definition.ts';
import { stepRunner } from '../migration/run-steps.ts';
import type { Problem } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { cellsOf, type Row } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import { isRegression } from '../verify/compare.ts';
import { describeRegressions } from '../verify/describe.ts';
import type { Draft } from './make-change.ts';
import type { Services } from './services.ts';
import { verifierFor } from './verifier-for.ts';

const SHOWN_LINES = 10;

/** Code behind a flag passes any gate while the flag is off, so the gates also run on what the change will become. */
export async function rehearse(
  services: Services,
  row: Row,
  context: Pick<StageContext, 'board' | 'signal'>,
  { head, tree, base }: Draft,
): Promise<{ failure?: Problem; findings: Finding[] }> {
  const { migration, workspace } = services;
  const { when, steps } = kindOf(migration, row)?.rehearsal ?? {};
  if (!steps) return { findings: [] };
  const { baseline } = cellsOf(row, 'baseline');
  const { node } = baseline.toolchain;
  const verifier = verifierFor(services, row, context);
  const made = await verifier.withProject(head, { range: node }, (project, checkout) =>
    stepRunner({ migration, row, checkout, project, node }).run(steps),
  );
  if (made.tree === tree) return { findings: [] };
  const commit = await workspace.mirror(row.target, context.signal).commit(made.tree, [base], 'A rehearsal');
  const evidence = await verifier.compare(baseline, commit, { range: migration.node?.to });
  if (!evidence.regressed) {
    const flaky = evidence.gates.some(({ verdict }) => verdict === 'flaky');
    const message = `No gate regresses ${when} either${flaky ? ', but one passes on some runs only' : ''}.`;
    return { findings: [{ code: 'rehearsed', message, risk: flaky ? 3 : undefined }] };
  }
  const lines = evidence.gates.filter(isRegression).flatMap(({ failingLines }) => failingLines);
  const message = [
    `The gates pass as the change stands, and regress ${when}.`,
    describeRegressions(evidence),
    ...lines.slice(0, SHOWN_LINES),
  ];
  return { findings: [], failure: { code: 'rehearsal-failed', message: message.join('\n') } };
}
