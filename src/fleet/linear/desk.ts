import type { Board } from '../../board/board.ts';
import type { LinearClient } from '../../integrations/linear/client.ts';
import type { LinearSettings } from '../../integrations/linear/settings.ts';
import type { Repositories } from './choose-repository.ts';
import type { TicketRows } from './ticket-rows.ts';

/** What a turn of the intake works with, while it holds the migration's lease. */
export interface Desk {
  board: Board;
  migration: string;
  settings: LinearSettings;
  linear: LinearClient;
  rows: TicketRows;
  repositories: Repositories;
  mask(text: string): string;
  /** Says each thing once. */
  note(text: string): void;
}
