import { isDeepStrictEqual } from 'node:util';
import { requiredCellsOf } from '../migration/definition.ts';
import { awaiting, later, type Outcome } from '../model/outcome.ts';
import { type Row, revertedBy } from '../model/row.ts';
import type { Services } from './services.ts';

/** No row merges over a "no" that Drover has yet to read. A revert is too urgent to wait for that. */
export async function waitForObjections(services: Services, row: Row): Promise<Outcome<never> | undefined> {
  const { board, migration, pollMs } = services;
  if (revertedBy(row)) return undefined;
  const why = await services.whyUnheard(row);
  if (why) return awaiting('world', pollMs, why);
  // A new status or risk voids the stage's lease. An edit of these cells does not.
  const { row: now } = await board.row(row.id);
  const edited = requiredCellsOf(migration).some((cell) => !isDeepStrictEqual(row[cell], now[cell]));
  return edited ? later(0, 'A cell that merging requires has changed.') : undefined;
}
