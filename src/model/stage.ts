import type { AttachmentId } from './evidence.ts';
import type { Outcome, Question } from './outcome.ts';
import type { Picks } from './picks.ts';
import type { NewRow, Patch, Row } from './row.ts';

export interface Attachments {
  attach(content: string | Uint8Array): Promise<AttachmentId>;
  attachment(id: AttachmentId): Promise<Uint8Array>;
}

/** The board as one stage sees it while it holds a row. */
export interface StageBoard extends Attachments {
  /** Gives the row's id, and adds nothing when the target already has a row with this key. */
  addRow(row: NewRow): Promise<number>;
  /** The rows that this one waits for. */
  awaited(): Promise<Row[]>;
  /** A value that belongs to the migration rather than to a row. */
  record(name: string): Promise<unknown>;
  setRecord(name: string, value: unknown): Promise<void>;
  /** Takes a named lease until the stage returns. `false` while somebody else holds it. */
  lease(name: string): Promise<boolean>;
}

export interface StageContext<Writes extends string = string> {
  board: StageBoard;
  /** Fires on Ctrl-C, and when the row is no longer this stage's. */
  signal: AbortSignal;
  dryRun: boolean;
  /** Writes cells now, to record an effect before starting it. Throws when the row is no longer this stage's. */
  save(cells: Pick<Patch, Writes>): Promise<void>;
  /** Whether a person has said yes to this question. */
  approved(question: string | Question): boolean;
}

export interface Stage<Writes extends string = string> {
  name: string;
  /** The `status`, and any other cells, that a row must have. */
  picks: Picks;
  /** It can write no other cell. */
  writes: readonly Writes[];
  /** Cells that must be truthy before a row merges. They lapse with the row's head. */
  requiredForMerge?: readonly NoInfer<Writes>[];
  /** It pushes, merges or notifies, so a dry run leaves it out. */
  publishes?: boolean;
  /** Under `--watch`, run again this often on a row that it still picks. */
  everyMs?: number;
  run(
    row: Row,
    context: StageContext<NoInfer<Writes>>,
  ): Outcome<NoInfer<Writes> | 'reason'> | Promise<Outcome<NoInfer<Writes> | 'reason'>>;
}

/** Has the compiler hold `run` to the cells in `writes`. */
export function defineStage<const Writes extends string = never>(stage: Stage<Writes>): Stage {
  return stage as Stage;
}
