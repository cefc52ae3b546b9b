import { REQUEST_SECONDS } from '../../integrations/monday/client.ts';
import { type Item, inBatches, wireValue } from '../../integrations/monday/items.ts';
import { columnFor } from './columns.ts';
import type { Pair } from './pair.ts';
import { BATCH } from './publish.ts';
import type { Scene } from './scene.ts';

/** monday.com may still be making an item whose call was cut off. */
const STILL_MAKING_MS = 2 * REQUEST_SECONDS * 1000;

/** Whether the row may have an item that Drover never heard of. Only a look at the whole board tells. */
export const mayHaveItem = ({ link }: Pair): boolean => !link.item && link.unansweredAt !== undefined;

/** The rows that are to get an item, with those first that wait for a person. `readAt` is before the last look. */
export function lackingItems(pairs: readonly Pair[], readAt: number): Pair[] {
  const waits = ({ stored }: Pair): number => Number(['review', 'stuck'].includes(stored.row.status));
  return pairs
    .filter(({ link }) => !link.item && readAt - (link.unansweredAt ?? -Infinity) > STILL_MAKING_MS)
    .sort((a, b) => waits(b) - waits(a));
}

/** A copy is somebody's own item. It loses its tag, and says that it steers nothing. */
export async function disown(copies: readonly Item[], { columns, writer }: Scene): Promise<void> {
  const [tag, version, note] = [columnFor(columns, 'row'), columnFor(columns, 'version'), columnFor(columns, 'note')];
  for (const batch of inBatches(copies, BATCH)) {
    const writes = batch.map(({ id, texts }) => {
      const said = `This is a copy of ${texts[tag.id]}. Drover does not update it, and edits here steer nothing.`;
      return { item: id, values: { [tag.id]: '', [version.id]: '', [note.id]: wireValue(note.type, said) } };
    });
    await writer.writeItems(writes, [tag.id]);
  }
}
