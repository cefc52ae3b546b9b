/** What the activity log says happened to one item. */
export interface Entry {
  id: string;
  /** By monday.com's clock. */
  at: number;
  user: string;
  item: string;
  /** Absent for what happens to the item as a whole, such as its deletion. */
  column?: string;
  /** The new value. An edit of many items at once may give only a status label's `index`, or nothing. */
  text?: string;
  index?: number;
  bulk: boolean;
}

export interface WireEntry {
  id: string;
  event: string;
  user_id: string;
  created_at: string;
  data: string;
}

export const ENTRY_FIELDS = 'id event user_id created_at data';

/** The log counts in units of 100 ns. */
const TICKS_PER_MS = 10_000;
const BULK = 'batch_change_pulses_column_value';

/** monday.com does not document `data`. An edit that is missed here still shows on the item, and is put back. */
export function entriesIn({ id, event, user_id: user, created_at: ticks, data }: WireEntry): Entry[] {
  const { pulse_id, pulse_ids, pulse, column_id: column, value } = detailsIn(data);
  const bulk = event === BULK;
  const items: unknown[] = [pulse_ids ?? pulse_id ?? Object(pulse).id ?? []].flat();
  const change = bulk || event === 'update_column_value' ? { column: String(column), ...valueIn(value, bulk) } : {};
  const at = Math.floor(Number(ticks) / TICKS_PER_MS);
  return at > 0 ? items.map((item) => ({ id, at, user, item: String(item), bulk, ...change })) : [];
}

function detailsIn(data: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(data));
  } catch {
    return {};
  }
}

function valueIn(value: unknown, bulk: boolean): Pick<Entry, 'text' | 'index'> {
  if (Object.keys(Object(value)).length === 0) return bulk ? {} : { text: '' };
  const { label, value: plain, text, index } = Object(value);
  const found: unknown = label ? (label.text ?? '') : (plain ?? text);
  return typeof found === 'string' || typeof found === 'number' ? { text: String(found) } : { index };
}
