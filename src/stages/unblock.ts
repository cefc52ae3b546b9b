import { done, review } from '../model/outcome.ts';
import { PLACED } from '../model/plan.ts';
import type { Row } from '../model/row.ts';
import { defineStage } from '../model/stage.ts';

const isSettled = ({ status, reason }: Row): boolean =>
  status === 'merged' || status === 'done' || (status === 'skipped' && reason?.code === 'no-change');

const neverLands = (row: Row): boolean => !isSettled(row) && ['skipped', 'closed', 'reverted'].includes(row.status);

export const unblock = defineStage({
  name: 'unblock',
  picks: { status: 'blocked', [PLACED]: null },
  writes: ['status'],
  async run(_row, { board }) {
    const pending = (await board.awaited()).filter((awaited) => !isSettled(awaited));
    if (pending.length === 0) return done({ status: 'queued' });
    // The board wakes this row whenever one of those changes status.
    if (!pending.every(neverLands)) return done();
    const list = pending.map(({ id, status }) => `row ${id} (${status})`).join(', ');
    const message = `It waits for ${list}, which will not land. Go on without?`;
    return review({ code: 'dependency-dropped', message, recheck: true }, { status: 'queued' });
  },
});
