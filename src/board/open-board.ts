import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DroverError, messageOf } from '../model/errors.ts';
import { Board } from './board.ts';
import { upgradeFormat } from './format.ts';
import { openSqlite } from './sqlite.ts';

export interface BoardOptions {
  home: string;
  /** Drover's version, which an older Drover names when it refuses the board. */
  version: string;
  /** Without it a missing board reads as an empty one, and nothing is left on disk. */
  create: boolean;
}

/** The default home may lie inside a target, whose working tree must stay clean. */
export async function ensureHome(home: string): Promise<void> {
  if (await mkdir(home, { recursive: true })) await writeFile(join(home, '.gitignore'), '*\n');
}

export async function openBoard({ home, version, create }: BoardOptions): Promise<Board> {
  const file = join(home, 'board.db');
  try {
    if (create) await ensureHome(home);
    const db = openSqlite(create || existsSync(file) ? file : ':memory:');
    await upgradeFormat(db, 'sqlite', version).catch(async (error) => {
      await db.destroy();
      throw error;
    });
    return new Board(db);
  } catch (error) {
    if (error instanceof DroverError) throw error;
    throw new DroverError(
      'board-unusable',
      `The board ${file} cannot be opened: ${messageOf(error)}`,
      'Check DROVER_HOME.',
    );
  }
}
