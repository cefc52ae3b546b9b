import semver from 'semver';
import type { Evidence } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import { done, type Outcome, review, stuck } from '../model/outcome.ts';
import type { Repair } from '../model/repair.ts';
import { cellsOf, type Patch, type Row } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { errorLineOf, handOver } from '../repair/hand-over.ts';
import { repair } from '../repair/repair-loop.ts';
import type { Trial } from '../repair/trial.ts';
import { describeFinding, describeRegressions } from '../verify/describe.ts';
import { draftChange, isEmpty, storeChange } from './make-change.ts';
import type { Services } from './services.ts';
import { judge, nodesOf, trialOf, workbenchFor } from './workbench.ts';

const DEFAULT_MAX_TRIALS = 8;
const NEXT = 'Read the report: drover show {row}. Mend it in: drover open {row}. Then: drover retry {row}';

export function migrateStage(services: Services): Stage {
  const maxTrials = services.migration.repair?.maxTrials ?? DEFAULT_MAX_TRIALS;

  function handedOver(row: Row, code: string, trial: Trial, tried: Repair[], cells: Patch = {}): Outcome<'handOver'> {
    const skills = services.skills.forChange(nodesOf(row, trial.evidence));
    const report = handOver(row.id, trial, skills, tried);
    const once = code === 'checks-failed' ? 'The change passed once, and then failed on a fresh checkout. ' : '';
    const message = [once + describeRegressions(trial.evidence), errorLineOf(trial, skills) ?? []].flat().join('\n');
    const options = { next: NEXT, resumeAt: 'queued', signature: report.signature } as const;
    return stuck(code, message, { ...options, cells: { ...(cells as object), handOver: report } });
  }

  return defineStage({
    name: 'migrate',
    picks: { status: 'baselined' },
    writes: ['status', 'change', 'evidence', 'handOver'],
    async run(row, context) {
      // What fails on one of two runs would let any fix seem to help, so no rule is tried.
      if (row.checks?.state === 'red') {
        const { evidence, change } = cellsOf(row, 'evidence', 'change');
        const red: Evidence = { ...evidence, gates: row.checks.gates, regressed: true };
        return handedOver(row, 'checks-failed', await trialOf(services, row, context, red), change.repairs);
      }
      const draft = await draftChange(services, row, context);
      // A repository with no pin to move will run on the new Node all the same, and may break there.
      if (isEmpty(draft) && !(await movesNode(services, row))) {
        return withoutChange('The steps changed nothing.', draft.findings);
      }

      const first = await judge(services, row, context, draft);
      const { state, tried } = await repair(workbenchFor(services, row, context, first), first, maxTrials);
      const sighted = state.sightings.flatMap((sighting) => sighting.findings);
      const evidence = { ...state.evidence, findings: [...state.evidence.findings, ...sighted] };
      if (isEmpty(state.draft) && !evidence.regressed) {
        const headline = `No file needs to change, and no gate regresses on Node ${evidence.toolchain.node}.`;
        const findings = [...state.draft.findings, ...evidence.findings];
        return withoutChange(`${headline} ${evidence.eyesight.summary}`, findings, { evidence });
      }
      const change = await storeChange(services, row, context, state.draft, tried);
      if (!evidence.regressed) return done({ status: 'verified', change, evidence });
      return handedOver(row, 'regression', state, change.repairs, { change, evidence });
    },
  });
}

async function movesNode({ migration, ecosystem }: Services, row: Row): Promise<boolean> {
  const from = cellsOf(row, 'baseline').baseline.toolchain.node;
  return semver.major(migration.node?.to ? await ecosystem.resolve(migration.node.to) : from) > semver.major(from);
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
