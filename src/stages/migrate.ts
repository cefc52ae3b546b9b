import type { Finding } from '../model/finding.ts';
import { done, review, stuck } from '../model/outcome.ts';
import { cellsOf } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { describeFinding, describeRegressions } from '../verify/describe.ts';
import { makeChange } from './make-change.ts';
import { type Services, verifierFor } from './services.ts';

const REPAIR = 'See the evidence with: drover show {row}. Mend the default branch, then: drover retry {row}';

export function migrateStage(services: Services): Stage {
  return defineStage({
    name: 'migrate',
    picks: { status: 'baselined' },
    writes: ['status', 'change', 'evidence'],
    async run(row, context) {
      // Nothing here can repair a red check, and trying the same change again would only wait for luck.
      if (row.checks?.state === 'red') {
        const message = `The change passed once, and then failed on a fresh checkout. ${row.checks.summary}`;
        return stuck('checks-failed', message, { next: REPAIR, resumeAt: 'queued' });
      }
      const { change, findings } = await makeChange(services, row, context);
      if (!change) return withoutChange(findings);

      const { baseline } = cellsOf(row, 'baseline');
      const wanted = { range: services.migration.node?.to };
      const evidence = await verifierFor(services, row, context).compare(baseline, change.head, wanted);
      if (!evidence.regressed) return done({ status: 'verified', change, evidence });
      const cells = { change, evidence };
      return stuck('regression', describeRegressions(evidence), { next: REPAIR, resumeAt: 'queued', cells });
    },
  });
}

function withoutChange(findings: readonly Finding[]) {
  const message = ['The steps changed nothing.', ...findings.map(describeFinding)].join('\n');
  const skipped = { status: 'skipped', reason: { code: 'no-change', message } } as const;
  if (!findings.some(({ needsPerson }) => needsPerson)) return done(skipped);
  const next = 'Change that by hand and run the migration again, or leave it with: drover skip {row}';
  return review({ code: 'needs-person', message, next }, { ...skipped });
}
