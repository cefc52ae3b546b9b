import type { Board } from '../board/board.ts';
import { DroverError } from '../model/errors.ts';

/** That one, or with no name all of them. */
export async function migrationsNamed(board: Board, name: string | undefined): Promise<string[]> {
  const known = await board.migrations();
  if (name === undefined) return known;
  if (known.includes(name)) return [name];
  const next = known.length > 0 ? `It has: ${known.join(', ')}.` : undefined;
  throw new DroverError('unknown-migration', `The board has no migration ${name}.`, next);
}
