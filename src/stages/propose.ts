import { done } from '../model/outcome.ts';
import { cellsOf } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { proposalOf, type Services } from './services.ts';

export function proposeStage(services: Services): Stage {
  return defineStage({
    name: 'propose',
    picks: { status: 'verified' },
    writes: ['status', 'branch', 'pr', 'head'],
    publishes: true,
    async run(row, context) {
      const proposal = await proposalOf(services, row, context);
      const address = await services.forge.ensurePullRequest(proposal, cellsOf(row, 'change').change.replaces);
      // Somebody pushed to the branch since the change was made, so it must be made again with their commits.
      if (!address) return done({ status: 'queued' });
      const { branch, head } = proposal;
      return done({ status: 'open', branch, head, pr: { address, published: head } });
    },
  });
}
