import { randomUUID } from 'node:crypto';
import type { Board } from '../../board/board.ts';

/** No migration can have this name, so the record is the whole board's. */
const EVERY_MIGRATION = '';
const NUDGE = 'drover:linear-nudge';

/** Has every running intake, in any process, ask Linear what is new. Many nudges between two polls count as one. */
export async function nudgeIntakes(board: Board): Promise<void> {
  await board.setRecord(EVERY_MIGRATION, NUDGE, randomUUID());
}

/** Differs after each nudge. */
export const latestNudge = (board: Board): Promise<unknown> => board.record(EVERY_MIGRATION, NUDGE);
