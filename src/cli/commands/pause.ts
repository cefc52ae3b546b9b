import type { Board } from '../../board/board.ts';
import { DroverError } from '../../model/errors.ts';
import { pauseAs, resumeAs } from '../../stages/rollout/pausing.ts';
import { migrationsNamed } from '../migrations-named.ts';
import { withBoard } from '../settings.ts';
import { print } from '../views/text.ts';
import { person } from './steer.ts';

/** The name may be left out where the board has one migration. */
export async function oneMigration(board: Board, name: string | undefined): Promise<string> {
  const [only, ...others] = await migrationsNamed(board, name);
  if (only !== undefined && others.length === 0) return only;
  throw new DroverError(
    'usage',
    only ? `Name one of: ${[only, ...others].join(', ')}.` : 'The board has no migration.',
  );
}

export function pause(name: string | undefined, { reason }: { reason?: string }): Promise<void> {
  return withBoard(async (board) => {
    const migration = await oneMigration(board, name);
    await pauseAs(board, migration, person(), reason);
    print(`${migration} is paused: it opens and merges nothing but reverts. To go on: drover resume ${migration}`);
  });
}

export function resume(name: string | undefined): Promise<void> {
  return withBoard(async (board) => {
    const migration = await oneMigration(board, name);
    if (!(await resumeAs(board, migration, person()))) return print(`${migration} is not paused.`);
    print(`${migration} goes on in the next run. The breaker counts afresh from here.`);
  });
}
