import { requiredCellsOf } from '../migration/definition.ts';
import { done } from '../model/outcome.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import type { Services } from './services.ts';

/** Asks a question afresh once a person has edited a cell that the merge policy reads. It approves nothing. */
export function reconsiderStage({ migration, board }: Services): Stage {
  const weighed = ['risk', 'owners', ...requiredCellsOf(migration)];
  return defineStage({
    name: 'reconsider',
    picks: { status: 'review' },
    writes: ['status'],
    // A dry run would leave out the stage that asks again.
    publishes: true,
    async run({ id, reason }) {
      if (!reason?.recheck || !reason.resumeAt) return done();
      const events = await board.events(id);
      const edits = events
        .slice(events.findLastIndex(({ to }) => to === 'review'))
        .filter(({ action }) => action === 'set');
      return edits.some(({ cells }) => cells?.some((cell) => weighed.includes(cell)))
        ? done({ status: reason.resumeAt })
        : done();
    },
  });
}
