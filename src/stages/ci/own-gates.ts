import type { Checks } from '../../model/evidence.ts';
import { cellsOf, type Row } from '../../model/row.ts';
import type { StageContext } from '../../model/stage.ts';
import { describeRegressions } from '../../verify/describe.ts';
import { proposalOf } from '../proposal-of.ts';
import type { Services } from '../services.ts';
import { verifierFor } from '../verifier-for.ts';

/** The gates once more, on a fresh checkout. The head holds its base, so its files are those of the merge result. */
export async function runOwnGates(
  services: Services,
  row: Row,
  context: Pick<StageContext, 'board' | 'signal'>,
): Promise<Checks> {
  const { baseline, evidence } = cellsOf(row, 'baseline', 'evidence');
  const proposal = await proposalOf(services, row, context);
  const verifier = verifierFor(services, row, context);
  const again = await verifier.compare(baseline, proposal.head, { range: evidence.toolchain.node });
  const { base, head, gates, regressed } = again;
  return {
    ...{ base, head, gates, flaky: gates.some(({ verdict }) => verdict === 'flaky') },
    state: regressed ? 'red' : 'green',
    summary: regressed ? describeRegressions(again) : 'Nothing regresses on a fresh checkout.',
  };
}
