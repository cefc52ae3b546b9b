import type { Board } from '../../board/board.ts';
import type { Notebook, NoteName } from '../../board/notebook.ts';
import type { StoredRow } from '../../board/stored-row.ts';
import type { Item } from '../../integrations/monday/items.ts';
import { type Link, newLink } from './link.ts';

/** A row and its item, for the length of one pass. */
export class Pair {
  stored: StoredRow;
  link: Link;
  /** As this pass read it. */
  item?: Item;
  readonly #notebook: Notebook;
  readonly #note: NoteName;
  #saved: string;

  private constructor(stored: StoredRow, link: Link, notebook: Notebook, note: NoteName) {
    this.stored = stored;
    this.link = link;
    this.#notebook = notebook;
    this.#note = note;
    this.#saved = JSON.stringify(link);
  }

  static async all(board: Board, migration: string, mondayBoard: string): Promise<Pair[]> {
    const note: NoteName = `fact:monday:${mondayBoard}`;
    const pairs: Pair[] = [];
    for (const stored of await board.rows(await board.ids({ migration }))) {
      const notebook = board.notebook(stored.row.id);
      pairs.push(new Pair(stored, (await notebook.read<Link>(note)) ?? newLink(), notebook, note));
    }
    return pairs;
  }

  async save(): Promise<void> {
    const json = JSON.stringify(this.link);
    if (json !== this.#saved) await this.#notebook.write(this.#note, this.link);
    this.#saved = json;
  }
}
