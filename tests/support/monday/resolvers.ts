import { GraphQLError } from 'graphql';
import { type Account, BOARD, type Column, type Item, USERS } from './account.ts';

// biome-ignore lint/suspicious/noExplicitAny: the schema has checked the arguments
type Args = any;
export type Resolvers = Record<string, (args: Args) => unknown>;

const VALUE_TYPES: Record<string, string> = {
  ...{ status: 'StatusValue', text: 'TextValue', long_text: 'LongTextValue', numbers: 'NumbersValue' },
};

export function fail(code: string, more: object = {}): never {
  throw new GraphQLError(`The stand-in refuses: ${code}`, { extensions: { code, ...more } });
}

/** The fields of `Query` and `Mutation` that Drover uses, with the limits that monday.com documents. */
export function resolversFor(account: Account): Resolvers {
  const itemView = (item: Item): object => ({
    ...{ id: item.id, name: item.texts.name, state: item.state, board: { id: BOARD } },
    column_values: ({ ids }: Args) =>
      account.columns
        .filter(({ id, type }) => type !== 'name' && ids.includes(id))
        .map(({ id, type, labels }) => {
          const text = item.texts[id] ?? '';
          return { __typename: VALUE_TYPES[type], id, text, index: text ? labels.indexOf(text) : null };
        }),
  });
  const page = ({ cursor = 'from-0', limit = 25 }: Args): object => {
    if (limit > 500) fail('InvalidArgumentException');
    const [start, all] = [Number(cursor.slice('from-'.length)), account.active()];
    const end = start + limit;
    return { cursor: end < all.length ? `from-${end}` : null, items: all.slice(start, end).map(itemView) };
  };
  const boardView = (): object => ({
    ...{ access_level: account.access, items_count: account.active().length, items_limit: account.itemsLimit },
    ...{ columns: account.columns, items_page: page },
    activity_logs: ({ from, limit = 25, page = 1 }: Args) =>
      account.log
        .filter(({ at, visibleAt }) => at >= Date.parse(from) && visibleAt <= account.now())
        .reverse()
        .slice((page - 1) * limit, page * limit)
        .map((entry) => ({ ...entry, created_at: `${entry.at}0000`, data: JSON.stringify(entry.data) })),
  });
  const addColumn = ({ id, title, column_type: type = 'status', defaults }: Args): Column => {
    const labels: { label: string; color: string }[] = defaults?.labels ?? [];
    const clash = account.columnIds.has(id) || new Set(labels.map(({ color }) => color)).size < labels.length;
    if (!/^[a-z_]{1,20}$/.test(id) || clash) fail('InvalidArgumentException');
    const column = { id, title, type, labels: labels.map(({ label }) => label) };
    account.columnIds.add(id);
    account.columns.push(column);
    return column;
  };
  const changesIn = ({ column_values: json, create_labels_if_missing: adds }: Args): [Column, string][] =>
    Object.entries(JSON.parse(json)).map(([id, value]) => {
      const column = account.columns.find((each) => each.id === id) ?? fail('InvalidColumnIdException');
      return [column, textOf(column, value, adds)];
    });
  return {
    me: () => USERS.tess,
    users: ({ ids }) => Object.values(USERS).filter(({ id }) => ids.includes(id)),
    boards: ({ ids }) => (ids.includes(BOARD) ? [boardView()] : []),
    next_items_page: page,
    items({ ids, limit = 25 }) {
      if (ids.length > 100) fail('InvalidArgumentException');
      const asked = account.items.filter(({ id }) => ids.includes(id));
      return asked.slice(0, limit).map(itemView);
    },
    create_column: addColumn,
    create_status_column: addColumn,
    create_item(args) {
      if (account.active().length >= account.itemsLimit) fail('ItemsLimitationException');
      if (args.item_name.length > 255) fail('ItemNameTooLongException');
      const texts = Object.fromEntries(changesIn(args).map(([{ id }, text]) => [id, text]));
      return itemView(account.add({ ...texts, name: args.item_name }, USERS.tess));
    },
    change_multiple_column_values(args) {
      const item = account.active().find(({ id }) => id === args.item_id) ?? fail('InvalidItemIdException');
      for (const [column, text] of changesIn(args)) account.change(item, column, text, USERS.tess);
      return itemView(item);
    },
  };
}

function textOf({ type, labels }: Column, value: Args, addsLabels: boolean): string {
  const text: unknown = type === 'status' ? value.label : type === 'long_text' ? value.text : value;
  if (typeof text !== 'string' || (type === 'numbers' && Number.isNaN(Number(text)))) fail('ColumnValueException');
  if (type === 'long_text' && text.length > 2000) fail('ColumnValueException');
  if (type === 'status' && !labels.includes(text)) addsLabels ? labels.push(text) : fail('ColumnValueException');
  // Whatever monday.com may do to markup, the mirror must come to rest.
  return text.replace(/<\/?script>/g, '');
}
