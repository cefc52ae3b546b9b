import type { Checks } from '../model/evidence.ts';
import { done } from '../model/outcome.ts';
import { cellsOf } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { describeRegressions } from '../verify/describe.ts';
import { proposalOf, type Services, verifierFor } from './services.ts';

/** The second green: the first was `migrate`'s own, on the same commit. */
export function checksStage(services: Services): Stage {
  return defineStage({
    name: 'checks',
    picks: { status: 'open' },
    writes: ['status', 'checks', 'risk'],
    async run(row, context) {
      const { baseline, evidence } = cellsOf(row, 'baseline', 'evidence');
      const proposal = await proposalOf(services, row, context);
      const checks = await services.forge.checks(proposal, async (): Promise<Checks> => {
        const verifier = verifierFor(services, row, context);
        const again = await verifier.compare(baseline, proposal.head, { range: evidence.toolchain.node });
        const { base, head, gates, regressed } = again;
        return {
          ...{ base, head, gates, flaky: gates.some(({ verdict }) => verdict === 'flaky') },
          state: regressed ? 'red' : 'green',
          summary: regressed ? describeRegressions(again) : 'Nothing regresses on a fresh checkout.',
        };
      });
      if (checks.state === 'red') return done({ status: 'baselined', checks });
      // The second run may have shown flakiness, so the row is scored again.
      return done({ status: 'green', checks, risk: null });
    },
  });
}
