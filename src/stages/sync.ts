import { done } from '../model/outcome.ts';
import { cellsOf } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { hasLanded } from './landed.ts';
import { FORGE_POLL_MS, type Services } from './services.ts';

/** Makes the row agree with the forge, where people, and Drover's own interrupted merges, act without the board. */
export function syncStage(services: Services): Stage {
  return defineStage({
    name: 'sync',
    picks: { status: ['open', 'green', 'review', 'stuck'], pr: { not: null } },
    writes: ['status', 'head'],
    everyMs: FORGE_POLL_MS,
    async run(row, context) {
      const { branch, head } = cellsOf(row, 'branch', 'head');
      const view = await services.forge.inspect(row.target, branch, context.signal);
      if (view.base && (await hasLanded(services, row, view.base.commit, context.signal)))
        return done({ status: 'merged' });
      if (view.head === head) return done();
      if (view.head) return done({ status: 'queued', head: view.head });
      // A row that has started again since has yet to push, so a missing branch says nothing of it.
      if (row.change?.head !== head) return done();
      return done({ status: 'closed', reason: { code: 'branch-deleted', message: `Somebody deleted ${branch}.` } });
    },
  });
}
