export const BOARD = '4200000001';
/** The token is Tess's. */
export const USERS = {
  tess: { id: '11', name: 'Tess Token', email: 'tess@example.com' },
  ada: { id: '12', name: 'Ada Lovelace', email: 'ada@example.com' },
  max: { id: '13', name: 'Max Guest', email: 'max@example.com' },
};
export const AUTOMATION = { id: '-4' };

export interface Column {
  id: string;
  title: string;
  type: string;
  labels: string[];
}

export interface Item {
  id: string;
  state: string;
  /** By the id of the column. */
  texts: Record<string, string>;
}

interface Logged {
  id: string;
  event: string;
  user_id: string;
  at: number;
  visibleAt: number;
  data: object;
}

/** One monday.com board, and what people do on it. */
export class Account {
  columns: Column[] = [{ id: 'name', title: 'Name', type: 'name', labels: [] }];
  /** The ids of deleted columns stay taken. */
  readonly columnIds = new Set<string>();
  items: Item[] = [];
  log: Logged[] = [];
  itemsLimit = 10_000;
  access = 'edit';
  logLagMs = 0;
  #aheadMs = 0;
  #serial = 9_000_000_000;

  now = (): number => Date.now() + this.#aheadMs;

  wait(seconds: number): void {
    this.#aheadMs += seconds * 1000;
  }

  active = (): Item[] => this.items.filter(({ state }) => state === 'active');

  column(title: string): Column {
    const column = this.columns.find((each) => each.title === title);
    if (!column) throw new Error(`The board has no column ${title}.`);
    return column;
  }

  item(name: string): Item {
    const item = this.active().find(({ texts }) => texts.name === name);
    if (!item) throw new Error(`The board has no item ${name}.`);
    return item;
  }

  /** By the titles of the columns. */
  shown(which: string | Item): Record<string, string> {
    const { texts } = typeof which === 'string' ? this.item(which) : which;
    return Object.fromEntries(this.columns.map(({ id, title }) => [title, texts[id] ?? '']));
  }

  add(texts: Record<string, string>, user: { id: string } = USERS.ada): Item {
    const item = { id: String(++this.#serial), state: 'active', texts: { ...texts } };
    this.items.push(item);
    this.#record('create_pulse', user, { pulse_id: Number(item.id) });
    return item;
  }

  /** A person's edit, after the time that it takes to read the item. */
  edit(which: string | Item, title: string, text: string, user: { id: string } = USERS.ada, seconds = 10): void {
    this.wait(seconds);
    this.change(typeof which === 'string' ? this.item(which) : which, this.column(title), text, user);
  }

  change(item: Item, column: Column, text: string, user: { id: string }): void {
    const before = item.texts[column.id] ?? '';
    item.texts[column.id] = text;
    const pulse_id = Number(item.id);
    if (column.type === 'name') this.#record('update_name', user, { pulse_id, value: { name: text } });
    else {
      const values = { value: logged(column, text), previous_value: logged(column, before) };
      this.#record('update_column_value', user, { pulse_id, column_id: column.id, ...values });
    }
  }

  /** Sets the status of several items at once. The log's entry has the label's number at most. */
  editMany(names: string[], text: string, logs: 'index' | 'nothing' | 'each too'): void {
    this.wait(10);
    const [column, items] = [this.column('Drover status'), names.map((name) => this.item(name))];
    for (const item of items) {
      if (logs === 'each too') this.change(item, column, text, USERS.ada);
      else item.texts[column.id] = text;
    }
    const value = logs === 'nothing' ? undefined : { index: column.labels.indexOf(text) };
    const pulse_ids = items.map(({ id }) => Number(id));
    this.#record('batch_change_pulses_column_value', USERS.ada, { pulse_ids, column_id: column.id, value });
  }

  remove(name: string, state: 'archived' | 'deleted'): void {
    const item = this.item(name);
    item.state = state;
    this.#record(state === 'archived' ? 'archive_pulse' : 'delete_pulse', USERS.ada, { pulse_id: Number(item.id) });
  }

  #record(event: string, user: { id: string }, data: object): void {
    const at = this.now();
    this.log.push({ id: `log-${++this.#serial}`, event, user_id: user.id, at, visibleAt: at + this.logLagMs, data });
  }
}

function logged({ type, labels }: Column, text: string): object | null {
  if (text === '') return null;
  if (type === 'status') return { label: { index: labels.indexOf(text), text } };
  if (type === 'numbers') return { value: Number(text), unit: null };
  return type === 'long_text' ? { text } : { value: text };
}
