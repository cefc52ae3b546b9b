import type { NoteName } from '../board/notebook.ts';
import { Interrupted, later } from '../model/outcome.ts';
import type { Row } from '../model/row.ts';
import type { StageBoard } from '../model/stage.ts';
import type { Services } from './services.ts';

const AWAITED: NoteName = 'fact:awaited-signature';
const POLL_MS = 1000;
/** A signature that has needed this many repairs stands for many faults, and waiting on it would teach nothing. */
const MAX_AWAITED_REPAIRS = 5;

const leaseOf = (signature: string): string => `repair:${signature}`;
const waiting = (signature: string): Interrupted =>
  new Interrupted(later(POLL_MS, `Another row is being repaired for the same failure: ${signature}`));

/** Takes the signature until the stage returns, or makes the row wait for the one that has it. */
export async function claimSignature(
  services: Services,
  row: Row,
  board: StageBoard,
  signature: string,
): Promise<void> {
  const counter = `drover:repairs:${signature}`;
  const repairs = Number((await board.record(counter)) ?? 0);
  if (repairs >= MAX_AWAITED_REPAIRS) return;
  if (await board.lease(leaseOf(signature))) return board.setRecord(counter, repairs + 1);
  await services.board.notebook(row.id).write(AWAITED, signature);
  throw waiting(signature);
}

/** Spares a row that is waiting its steps and gates, until there may be something to learn. */
export async function goOnWaiting({ board }: Services, row: Row): Promise<void> {
  const notebook = board.notebook(row.id);
  const signature = await notebook.read<string>(AWAITED);
  if (signature === undefined) return;
  if (await board.isLeased(leaseOf(signature))) throw waiting(signature);
  await notebook.write(AWAITED, null);
}
