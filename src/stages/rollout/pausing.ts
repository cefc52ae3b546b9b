import type { Board } from '../../board/board.ts';
import { pause, resume, storedPause } from './breaker.ts';

/** A person's pause or resume. Rows have events, and a migration has these. */
interface PauseEvent {
  at: string;
  person: string;
  action: 'pause' | 'resume';
}

const PAUSE_EVENTS = 'drover:pause-events';
const KEPT_EVENTS = 100;
const MAX_REASON_LENGTH = 500;

/** A migration that is paused keeps the reason that it has. */
export async function pauseAs(board: Board, migration: string, person: string, reason?: string): Promise<void> {
  const records = board.records(migration);
  if (await storedPause(records)) return;
  await pause(records, `Paused by ${person}${reason ? `: ${reason.slice(0, MAX_REASON_LENGTH)}` : '.'}`);
  await note(board, migration, person, 'pause');
}

/** `false` when it was not paused. */
export async function resumeAs(board: Board, migration: string, person: string): Promise<boolean> {
  const records = board.records(migration);
  if (!(await storedPause(records))) return false;
  const stored = await board.list({ migration });
  await resume(
    records,
    stored.map(({ row }) => row),
  );
  await note(board, migration, person, 'resume');
  const held = stored.filter(({ row }) => row.status === 'verified' || row.status === 'green');
  await board.hasten(held.map(({ row }) => row.id));
  return true;
}

export async function pauseEventsOf(board: Board, migration: string): Promise<PauseEvent[]> {
  return ((await board.record(migration, PAUSE_EVENTS)) ?? []) as PauseEvent[];
}

async function note(board: Board, migration: string, person: string, action: PauseEvent['action']): Promise<void> {
  const events = [...(await pauseEventsOf(board, migration)), { at: new Date().toISOString(), person, action }];
  await board.setRecord(migration, PAUSE_EVENTS, events.slice(-KEPT_EVENTS));
}
