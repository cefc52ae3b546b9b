import type { Claim } from '../board/claim.ts';
import { stuck } from '../model/outcome.ts';
import type { Stage } from '../model/stage.ts';

/** A row takes about ten. Many more means stages that undo each other, or a base that never rests. */
const MAX_MOVES = 200;

/** Stops a row that one run's stages keep writing to, be it a status or a cell. */
export class CircleGuard {
  readonly #rows = new Map<number, { moves: number; revision: number }>();

  guard(stage: Stage): Stage {
    const run: Stage['run'] = (row, context) => {
      if ((this.#rows.get(row.id)?.moves ?? 0) < MAX_MOVES) return stage.run(row, context);
      return stuck('going-in-circles', `Stages changed the row ${MAX_MOVES} times without coming to rest.`, {
        next: 'Its events show which: drover show {row}',
      });
    };
    return { ...stage, run };
  }

  /** The count starts afresh once somebody else has written to the row, or a poll finds it at rest. */
  async count(claim: Claim, runStage: () => Promise<void>): Promise<void> {
    const { row, revision, waits } = claim.stored;
    const known = this.#rows.get(row.id);
    const goesOn = known?.revision === revision && waits[claim.stage.name]?.kind !== 'rest';
    const tally = { moves: goesOn ? known.moves : 0, revision };
    this.#rows.set(row.id, tally);
    await runStage();
    const after = claim.stored;
    if (after.revision !== revision && after.waits[claim.stage.name]?.kind !== 'later') tally.moves++;
    tally.revision = after.revision;
  }
}
