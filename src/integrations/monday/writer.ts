import type { Errand, MondayClient, Operation } from './client.ts';
import type { Fault } from './faults.ts';
import { type ColumnType, ITEM_FIELDS, type Item, itemFrom, NAME_COLUMN, type WireItem } from './items.ts';

export interface NewColumn {
  id: string;
  title: string;
  description: string;
  type: ColumnType;
  /** For a status column: the colour of each label. */
  labels?: Readonly<Record<string, string>>;
}

export interface ItemWrite {
  /** Absent for a new item. */
  item?: string;
  /** By the id of the column, as `wireValue` gives them. */
  values: Readonly<Record<string, unknown>>;
}

type Result<Made> = { made: Made } | { fault: Fault };

interface Mutation {
  field: string;
  args: Operation['variables'];
}

/** Writes to one monday.com board. Each method is one call, whose parts succeed or fail apart. */
export class Writer {
  readonly #client: MondayClient;
  readonly #board: string;
  readonly #errand: Errand;

  constructor(client: MondayClient, board: string, errand: Errand) {
    this.#client = client;
    this.#board = board;
    this.#errand = errand;
  }

  addColumns(columns: readonly NewColumn[]): Promise<Result<unknown>[]> {
    return this.#mutate('AddColumns', columns.map(columnMutation), 'id', {});
  }

  /** Gives each item as monday.com then holds it. */
  async writeItems(writes: readonly ItemWrite[], columns: readonly string[]): Promise<Result<Item>[]> {
    const shared = { columns: ['[String!]', columns] } as const;
    const results = await this.#mutate<WireItem>('WriteItems', writes.map(itemMutation), ITEM_FIELDS, shared);
    return results.map((result) => ('made' in result ? { made: itemFrom(result.made, this.#board) } : result));
  }

  async #mutate<Made>(
    name: string,
    mutations: readonly Mutation[],
    selection: string,
    shared: Operation['variables'],
  ): Promise<Result<Made>[]> {
    const variables: Record<string, readonly [string, unknown]> = { ...shared, board: ['ID!', this.#board] };
    const fields = mutations.map(({ field, args }, n) => {
      for (const [arg, typed] of Object.entries(args)) variables[`${arg}${n}`] = typed;
      const passed = Object.keys(args).map((arg) => `${arg}: $${arg}${n}`);
      return `m${n}: ${field}(board_id: $board, ${passed.join(', ')}) { ${selection} }`;
    });
    const operation: Operation = { kind: 'mutation', name, variables, fields: fields.join(' ') };
    const { data, faults } = await this.#client.send<Record<string, Made | null>>(operation, this.#errand);
    return mutations.map((_, n) => {
      const made = data[`m${n}`];
      const fault = faults.find(({ field }) => field === `m${n}`);
      return made && !fault ? { made } : { fault: fault ?? { code: 'no data', message: '' } };
    });
  }
}

function columnMutation({ id, title, description, type, labels }: NewColumn): Mutation {
  const args = { id: ['String', id], title: ['String!', title], description: ['String', description] } as const;
  if (!labels) return { field: 'create_column', args: { ...args, column_type: ['ColumnType!', type] } };
  const defaults = { labels: Object.entries(labels).map(([label, color], index) => ({ label, color, index })) };
  return { field: 'create_status_column', args: { ...args, defaults: ['CreateStatusColumnSettingsInput', defaults] } };
}

function itemMutation({ item, values }: ItemWrite): Mutation {
  // Somebody may have renamed a label.
  const labels = { create_labels_if_missing: ['Boolean', true] } as const;
  if (item) {
    const args = { ...labels, item_id: ['ID!', item], column_values: ['JSON!', JSON.stringify(values)] } as const;
    return { field: 'change_multiple_column_values', args };
  }
  const { [NAME_COLUMN]: name, ...rest } = values;
  const args = { ...labels, item_name: ['String!', name], column_values: ['JSON', JSON.stringify(rest)] } as const;
  return { field: 'create_item', args };
}
