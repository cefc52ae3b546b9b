import type { StoredRow } from '../../board/stored-row.ts';
import { clip, clipLine } from '../../integrations/clip.ts';
import type { MondayClient } from '../../integrations/monday/client.ts';
import type { Reader } from '../../integrations/monday/reader.ts';
import type { Writer } from '../../integrations/monday/writer.ts';
import type { Column } from './columns.ts';

/** What the parts of one pass share. */
export interface Scene {
  reader: Reader;
  writer: Writer;
  clock: Pick<MondayClient, 'now'>;
  columns: readonly Column[];
  /** The user whose token it is. */
  me: string;
  mask(text: string): string;
}

const MAX_NAME = 255;
const MAX_TEXT = 2000;

/** What a column should show. It is masked before it is cut, since half a secret would not be recognised. */
export function textFor(
  column: Column,
  { stored, link }: { stored: StoredRow; link: { remarks: readonly string[] } },
  { mask }: Pick<Scene, 'mask'>,
): string {
  const text = mask(column.text(stored, link.remarks));
  if (column.type === 'name') return clipLine(text, MAX_NAME) || `Row ${stored.row.id}`;
  if (column.type !== 'long_text') return clipLine(text, MAX_TEXT);
  const lines = text.split('\n').map((line) => clipLine(line, MAX_TEXT));
  return clip(lines.join('\n').trim(), MAX_TEXT);
}
