import type { Proposal } from '../forges/local/proposal.ts';
import { branchOf, cellsOf, type Row } from '../model/row.ts';
import type { Reaching, Services } from './services.ts';

/** The row's change, with its commits in the mirror even if the cache was deleted since they were made. */
export async function proposalOf({ workspace }: Services, row: Row, { board, signal }: Reaching): Promise<Proposal> {
  const { base, change } = cellsOf(row, 'base', 'change');
  const mirror = workspace.mirror(row.target, signal);
  await mirror.restore(change, () => board.attachment(change.bundle));
  return { mirror, base, head: change.head, branch: branchOf(row) };
}
