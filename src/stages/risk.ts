import { done } from '../model/outcome.ts';
import { cellsOf } from '../model/row.ts';
import { defineStage } from '../model/stage.ts';
import { scoreRisk } from '../verify/score-risk.ts';

/** Scores a change as soon as it is verified, so that a dry run shows risk and the low-risk rows go on first. */
export const risk = defineStage({
  name: 'risk',
  picks: { status: ['verified', 'open', 'green'], risk: null },
  writes: ['risk', 'riskReasons'],
  run: (row) => done(scoreRisk({ ...cellsOf(row, 'baseline', 'eyesight', 'change', 'evidence'), checks: row.checks })),
});
