import { sql } from 'kysely';
import { type Database, now } from './tables.ts';

export interface RememberedFix {
  id: number;
  signature: string;
  /** A unified diff. */
  patch: string;
  agent: string;
  /** The row that it was made for. */
  row: number;
  at: string;
  /** How often it has mended a row since. */
  uses: number;
}

/** Verified fixes by their failure's signature, shared by all the migrations of a board. */
export class Fixes {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The most used first. */
  list(signature?: string): Promise<RememberedFix[]> {
    const all = this.#db
      .selectFrom('fixes')
      .select(['id', 'signature', 'patch', 'agent', 'row_id as row', 'at', 'uses'])
      .where('forgotten', '=', 0);
    const chosen = signature === undefined ? all : all.where('signature', '=', signature);
    return chosen.orderBy('uses', 'desc').orderBy('id').execute();
  }

  async remember({ row, ...fix }: Pick<RememberedFix, 'signature' | 'patch' | 'agent' | 'row'>): Promise<void> {
    if ((await this.list(fix.signature)).some(({ patch }) => patch === fix.patch)) return;
    const record = { ...fix, row_id: row, at: now(), uses: 0, forgotten: 0 };
    await this.#db.insertInto('fixes').values(record).execute();
  }

  async countUse(id: number): Promise<void> {
    await this.#db.updateTable('fixes').set({ uses: sql`uses + 1` }).where('id', '=', id).execute();
  }

  async forget(id: number): Promise<void> {
    await this.#db.updateTable('fixes').set({ forgotten: 1 }).where('id', '=', id).execute();
  }

  /** A fix that a person turned down must not spread. */
  async forgetTaughtBy(row: number): Promise<void> {
    await this.#db.updateTable('fixes').set({ forgotten: 1 }).where('row_id', '=', row).execute();
  }
}
