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
const counterOf = (signature: string): string => `drover:repairs:${signature}`;
const waiting = (signature: string): Interrupted =>
  new Interrupted(later(POLL_MS, `Another row is being repaired for the same failure: ${signature}`));

/** Takes the signature until the stage returns, or makes the row wait for the one that has it. */
export async function claimSignature(
  services: Services,
  row: Row,
  board: StageBoard,
  signature: string,
): Promise<void> {
  if ((await repairsOf(board, signature)) >= MAX_AWAITED_REPAIRS || (await board.lease(leaseOf(signature)))) return;
  await services.board.notebook(row.id).write(AWAITED, signature);
  throw waiting(signature);
}

/** Only a repair that ran its course: one that a cap or a provider stopped says nothing of the signature. */
export async function countRepair(board: StageBoard, signature: string): Promise<void> {
  await board.setRecord(counterOf(signature), (await repairsOf(board, signature)) + 1);
}

async function repairsOf(board: StageBoard, signature: string): Promise<number> {
  return Number((await board.record(counterOf(signature))) ?? 0);
}

/** Spares a row that is waiting its steps and gates, until there may be something to learn. */
export async function goOnWaiting({ board }: Services, row: Row): Promise<void> {
  const notebook = board.notebook(row.id);
  const signature = await notebook.read<string>(AWAITED);
  if (signature === undefined) return;
  if (await board.isLeased(leaseOf(signature))) throw waiting(signature);
  await notebook.write(AWAITED, null);
}
