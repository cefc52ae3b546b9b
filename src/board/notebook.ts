import type { Row } from '../model/row.ts';
import type { Database } from './tables.ts';
import type { Vouch } from './tenure.ts';

/** `work` is what models made and `attempts` what they tried. A retry can clear these, and never a `fact`. */
export type NoteName = `${'work' | 'attempts' | 'fact'}:${string}`;

/** The latest answers of a row's `ask` steps, for people to read. */
export const ANSWERS: NoteName = 'fact:answers';

/** What a row keeps between runs of a stage, so that repeating the stage does not pay for a model again. */
export class Notebook {
  readonly #db: Database;
  readonly #rowId: number;
  readonly #vouch?: Vouch;

  constructor(db: Database, rowId: number, vouch?: Vouch) {
    this.#vouch = vouch;
    this.#db = db;
    this.#rowId = rowId;
  }

  async read<Value>(name: NoteName): Promise<Value | undefined> {
    const notes = this.#db.selectFrom('notes').select('value').where('row_id', '=', this.#rowId);
    const note = await notes.where('name', '=', name).executeTakeFirst();
    return (note && JSON.parse(note.value)) ?? undefined;
  }

  async write(name: NoteName, content: unknown): Promise<void> {
    const value = JSON.stringify(content ?? null);
    await this.#vouch?.();
    await this.#db
      .insertInto('notes')
      .values({ row_id: this.#rowId, name, value })
      .onConflict((conflict) => conflict.columns(['row_id', 'name']).doUpdateSet({ value }))
      .execute();
  }

  /** A retry brings new attempts. It keeps the models' work where the person was finishing it, and not disputing it. */
  async turnPage({ status, pr }: Row): Promise<void> {
    const keepsWork = status === 'stuck' || (status === 'review' && pr !== undefined);
    for (const kind of keepsWork ? ['attempts'] : ['attempts', 'work']) {
      await this.#db.deleteFrom('notes').where('row_id', '=', this.#rowId).where('name', 'like', `${kind}:%`).execute();
    }
  }
}
