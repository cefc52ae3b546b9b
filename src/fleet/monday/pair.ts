import type { Board } from '../../board/board.ts';
import type { Notebook, NoteName } from '../../board/notebook.ts';
import type { StoredRow } from '../../board/stored-row.ts';
import type { Item } from '../../integrations/monday/items.ts';
import { type Link, newLink } from './link.ts';

const noteFor = (mondayBoard: string): NoteName => `fact:monday:${mondayBoard}`;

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

  static async linkOf(board: Board, id: number, mondayBoard: string): Promise<Link> {
    return (await board.notebook(id).read<Link>(noteFor(mondayBoard))) ?? newLink();
  }

  static async all(board: Board, migration: string, mondayBoard: string): Promise<Pair[]> {
    const pairs: Pair[] = [];
    for (const stored of await board.rows(await board.ids({ migration }))) {
      const { id } = stored.row;
      pairs.push(new Pair(stored, await Pair.linkOf(board, id, mondayBoard), board.notebook(id), noteFor(mondayBoard)));
    }
    return pairs;
  }

  async save(): Promise<void> {
    const json = JSON.stringify(this.link);
    if (json !== this.#saved) await this.#notebook.write(this.#note, this.link);
    this.#saved = json;
  }
}
