import { openDatabase } from '../board/open-board.ts';
import type { Database } from '../board/tables.ts';
import { boardOptions } from './settings.ts';

/** The board's tables, for the commands that work on all of them. */
export async function withDatabase<Result>(
  { create = false, asItIs = false }: { create?: boolean; asItIs?: boolean },
  use: (db: Database) => Promise<Result>,
): Promise<Result> {
  const { db } = await openDatabase({ ...boardOptions(), create }, { asItIs });
  try {
    return await use(db);
  } finally {
    await db.destroy();
  }
}
