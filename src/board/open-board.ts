import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, DroverError, messageOf } from '../model/errors.ts';
import { Board, type Listen } from './board.ts';
import { upgradeFormat } from './format.ts';
import { placeOf } from './place-of.ts';
import { openSqlite } from './sqlite.ts';
import type { Database } from './tables.ts';
import { traitsOf } from './traits.ts';

export interface BoardOptions {
  home: string;
  /** Drover's version, which an older Drover names when it refuses the board. */
  version: string;
  /** Without it a missing board reads as an empty one, and nothing is left on disk. */
  create: boolean;
  /** A PostgreSQL server, which then holds the board in place of the home. */
  postgres?: { url: string; leaseMs?: number; warn?(text: string): void };
}

export const BOARD_FILE = 'board.db';
const NO_PRIVILEGE = '42501';
const GRANT = 'Make its user the owner of that database, or grant it CREATE on the database and the schema.';

/** The default home may lie inside a target, whose working tree must stay clean. */
export async function ensureHome(home: string): Promise<void> {
  if (await mkdir(home, { recursive: true })) await writeFile(join(home, '.gitignore'), '*\n');
}

export async function openBoard(options: BoardOptions): Promise<Board> {
  const { db, listen } = await openDatabase(options);
  return new Board(db, listen);
}

/** In the newest format, unless it is wanted `asItIs`. */
export async function openDatabase(
  options: BoardOptions,
  { asItIs = false } = {},
): Promise<{ db: Database; listen?: Listen }> {
  const { home, version, postgres } = options;
  try {
    const opened = await connect(options);
    if (asItIs) return opened;
    await upgradeFormat(opened.db, traitsOf(opened.db).engine, version).catch(async (error) => {
      await opened.db.destroy();
      throw error;
    });
    return opened;
  } catch (error) {
    if (error instanceof DroverError) throw error;
    const [place, variable] = postgres
      ? [placeOf(options), 'DROVER_DATABASE_URL']
      : [join(home, BOARD_FILE), 'DROVER_HOME'];
    const message = `The board ${place} cannot be opened: ${messageOf(error) || codeOf(error)}`;
    throw new DroverError('board-unusable', message, codeOf(error) === NO_PRIVILEGE ? GRANT : `Check ${variable}.`);
  }
}

async function connect({ home, create, postgres }: BoardOptions): Promise<{ db: Database; listen?: Listen }> {
  if (create) await ensureHome(home);
  if (!postgres)
    return { db: openSqlite(create || existsSync(join(home, BOARD_FILE)) ? join(home, BOARD_FILE) : ':memory:') };
  if (!/^postgres(ql)?:\/\//.test(postgres.url)) {
    const next = 'Give one such as postgres://drover:password@db.example.com/drover.';
    throw new DroverError('board-unusable', 'DROVER_DATABASE_URL is no PostgreSQL URL.', next);
  }
  const { openPostgres } = await import('./postgres/index.ts');
  const { db, doorbell } = await openPostgres({ connectionString: postgres.url }, postgres);
  return { db, listen: (wake) => doorbell.listen(wake) };
}
