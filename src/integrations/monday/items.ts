export type ColumnType = 'name' | 'status' | 'text' | 'long_text' | 'numbers';

export interface Item {
  id: string;
  /** False once it is archived, deleted or moved to another board. */
  present: boolean;
  /** By the id of the column. */
  texts: Record<string, string>;
  /** The number of each status column's label. */
  indexes: Record<string, number | undefined>;
}

export interface WireItem {
  id: string;
  name: string;
  state: string;
  board: { id: string } | null;
  column_values: { id: string; text: string | null; index?: number | null }[];
}

/** The id of every board's first column. */
export const NAME_COLUMN = 'name';
export const ITEM_FIELDS =
  'id name state board { id } column_values(ids: $columns) { id text ... on StatusValue { index } }';

export function itemFrom({ id, name, state, board, column_values: values }: WireItem, boardId: string): Item {
  return {
    id,
    present: state === 'active' && board?.id === boardId,
    texts: { ...Object.fromEntries(values.map((value) => [value.id, value.text ?? ''])), [NAME_COLUMN]: name },
    indexes: Object.fromEntries(values.map((value) => [value.id, value.index ?? undefined])),
  };
}

export function wireValue(type: ColumnType, text: string): unknown {
  if (type === 'status') return { label: text };
  return type === 'long_text' ? { text } : text;
}

export function* inBatches<Each>(all: readonly Each[], size: number): Generator<Each[]> {
  for (let start = 0; start < all.length; start += size) yield all.slice(start, start + size);
}
