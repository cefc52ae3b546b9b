import { createHash, randomBytes } from 'node:crypto';
import { describe, errorFor, isDenial } from '../../integrations/monday/faults.ts';
import { NAME_COLUMN } from '../../integrations/monday/items.ts';
import type { NewColumn, Writer } from '../../integrations/monday/writer.ts';
import { DroverError } from '../../model/errors.ts';
import { type Field, LABELS } from './fields.ts';

/** A field, and the monday.com column that shows it. */
export interface Column extends Field {
  id: string;
}

/** An id has up to 20 small letters and underscores. */
const letters = (bytes: Uint8Array): string => String.fromCharCode(...bytes.map((byte) => 97 + (byte % 26)));

const prefixOf = ({ key }: Field): string =>
  `drover_${letters(createHash('sha256').update(key).digest().subarray(0, 8))}_`;

/** A column is known by how its id starts, which no renaming changes. The end is new each time that it is made. */
export async function ensureColumns(fields: readonly Field[], ids: string[], writer: Writer): Promise<Column[]> {
  const existing = [NAME_COLUMN, ...ids.toSorted()];
  const columns = fields.map((field): Column => {
    const prefix = prefixOf(field);
    const id = field.type === 'name' ? NAME_COLUMN : existing.find((each) => each.startsWith(prefix));
    return { ...field, id: id ?? prefix + letters(randomBytes(4)) };
  });
  const missing = columns.filter(({ id }) => !existing.includes(id));
  for (const result of missing.length > 0 ? await writer.addColumns(missing.map(definitionOf)) : []) {
    if ('made' in result) continue;
    if (!isDenial(result.fault)) throw errorFor(result.fault, 200);
    throw new DroverError(
      'monday-board',
      `Drover may not add its columns to the monday.com board (${describe(result.fault)}).`,
      "Let the token's user change the board's structure.",
    );
  }
  return columns;
}

export function columnFor(columns: readonly Column[], key: string): Column {
  const column = columns.find((each) => each.key === key);
  if (!column) throw new Error(`The mirror has no ${key} column.`);
  return column;
}

function definitionOf({ id, title, type, cell }: Column): NewColumn {
  if (type === 'status') {
    return { id, title, type, labels: LABELS, description: 'To steer, choose approve, retry, reject or skip.' };
  }
  const description = cell ? `An edit sets the row's ${cell} in Drover.` : 'Drover writes this, and puts an edit back.';
  return { id, title, type, description };
}
