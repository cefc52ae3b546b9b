import semver from 'semver';
import { type Evidence, toolchainName } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import { done, type Outcome, review, stuck } from '../model/outcome.ts';
import { cellsOf, type Row } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { regressionsIn } from '../repair/regressions.ts';
import { isJob } from '../verify/ci-standing.ts';
import { describeFinding } from '../verify/describe.ts';
import { checkObjectives } from './checkpoint.ts';
import { mendCi } from './ci/mend-ci.ts';
import { handedOver, type Migrated, NEXT } from './handed-over.ts';
import { type Draft, draftChange, isEmpty, storeChange } from './make-change.ts';
import { learnFrom, mend } from './mend.ts';
import { noteMeans } from './prospects.ts';
import { rehearse } from './rehearse.ts';
import type { Services } from './services.ts';
import { servicesFor } from './services-for.ts';
import { goOnWaiting } from './signature-queue.ts';
import { type SupervisedContext, supervisorFor } from './supervisor.ts';
import { measure, trialOf } from './workbench.ts';

export function migrateStage(services: Services): Stage {
  return defineStage({
    name: 'migrate',
    picks: { status: 'baselined' },
    writes: ['status', 'change', 'evidence', 'handOver'],
    run: (row, context) => migrate(servicesFor(services, row), row, context),
  });
}

async function migrate(services: Services, row: Row, context: SupervisedContext): Promise<Migrated> {
  await goOnWaiting(services, row);
  if (row.checks?.state === 'red' && row.checks.gates.some(isJob)) return mendCi(services, row, context);
  // What fails on one of two runs would let any fix seem to help, so none is tried.
  if (row.checks?.state === 'red') {
    const { evidence, change } = cellsOf(row, 'evidence', 'change');
    const red = await trialOf(services, row, context, { ...evidence, gates: row.checks.gates, regressed: true });
    const problem = { code: 'checks-failed', message: 'The change passed once, and then failed on a fresh checkout.' };
    return handedOver(services, row, red, change.repairs, problem);
  }
  await noteMeans(services, row);
  const oldNode = cellsOf(row, 'baseline').baseline.toolchain.node;
  const draft = await draftChange(services, row, context, supervisorFor(services, row, context, oldNode));
  // A repository with no pin to move will run on the new Node all the same, and may break there.
  if (isEmpty(draft) && !(await movesNode(services, row))) {
    const { unmet, findings } = await checkObjectives(services, row, context, draft, oldNode);
    if (unmet) return stuck(unmet.code, unmet.message);
    return withoutChange('The steps changed nothing.', [...findingsOfEmpty(draft), ...findings]);
  }

  const mended = await mend(services, row, context, await measure(services, row, context, draft));
  const { state, tried, audited, stop } = mended;
  const sighted = state.sightings.flatMap((sighting) => sighting.findings);
  const { node } = state.evidence.toolchain;
  const checked = state.evidence.regressed
    ? undefined
    : await checkObjectives(services, row, context, state.draft, node);
  const rehearsed = checked && !checked.unmet ? await rehearse(services, row, context, state.draft) : undefined;
  const unmet = checked?.unmet ?? rehearsed?.failure;
  const reported = [checked, rehearsed].flatMap((each) => each?.findings ?? []);
  const evidence = { ...state.evidence, findings: [...state.evidence.findings, ...sighted, ...audited, ...reported] };
  if (isEmpty(state.draft) && !evidence.regressed && !unmet) {
    const headline = `No file needs to change, and no gate regresses on ${toolchainName(evidence.toolchain)}.`;
    const findings = [...findingsOfEmpty(state.draft), ...evidence.findings];
    return withoutChange(`${headline} ${evidence.eyesight.summary}`, findings, { evidence });
  }
  const change = await storeChange(services, row, context, state.draft, tried);
  if (evidence.regressed) {
    await noteMeans(services, row, (await regressionsIn(evidence, context.board, services.crew.secrets)).signature);
    return handedOver(services, row, state, change.repairs, stop, { change, evidence });
  }
  if (unmet) return stuck(unmet.code, unmet.message, { next: NEXT, resumeAt: 'queued', cells: { change, evidence } });
  await learnFrom(services, row, context.signal, mended);
  return done({ status: 'verified', change, evidence });
}

async function movesNode({ migration, ecosystem }: Services, row: Row): Promise<boolean> {
  const from = cellsOf(row, 'baseline').baseline.toolchain.node;
  return semver.major(migration.node?.to ? await ecosystem.resolve(migration.node.to) : from) > semver.major(from);
}

function findingsOfEmpty({ findings, models }: Draft): Finding[] {
  const message = "A model's edit leaves the files as they were before the migration.";
  return models.length > 0 ? [...findings, { code: 'migration-undone', message, needsPerson: true }] : findings;
}

function withoutChange(
  headline: string,
  findings: readonly Finding[],
  cells: { evidence?: Evidence } = {},
): Outcome<'status' | 'reason' | 'evidence'> {
  const message = [headline, ...findings.map(describeFinding)].join('\n');
  const skipped = { ...cells, status: 'skipped', reason: { code: 'no-change', message } } as const;
  if (!findings.some(({ needsPerson }) => needsPerson)) return done(skipped);
  const next = 'Change that by hand and run the migration again, or leave it with: drover skip {row}';
  return review({ code: 'needs-person', message, next }, { ...skipped });
}
