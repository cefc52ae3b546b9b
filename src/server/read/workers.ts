import type { Board } from '../../board/board.ts';
import { summaryOf } from '../../board/roster.ts';
import type { WorkerSummary } from '../../model/worker.ts';

interface Workforce {
  /** Only a board on PostgreSQL can have workers. */
  isShared: boolean;
  workers: WorkerSummary[];
  /** For each row of these migrations that no worker takes, one reason. */
  declined: Map<number, string>;
}

export async function workforceOf(board: Board, migrations: readonly string[]): Promise<Workforce> {
  const workers = await board.roster.workers();
  const declined = new Map<number, string>();
  for (const migration of migrations) {
    const serving = workers.filter((worker) => serves(worker, migration));
    for (const [row, why] of await board.roster.declinedBy(serving, migration)) declined.set(row, why);
  }
  return { isShared: board.listen !== undefined, workers: workers.map(summaryOf), declined };
}

export const serves = ({ migrations }: WorkerSummary, name: string): boolean =>
  migrations.some(({ migration, refusal }) => migration === name && !refusal);
