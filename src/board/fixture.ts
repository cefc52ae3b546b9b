import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { sql } from 'kysely';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { type Postgres, startPostgres } from '../../tests/support/postgres.ts';
import type { Change } from '../model/evidence.ts';
import { done } from '../model/outcome.ts';
import type { Picks } from '../model/picks.ts';
import { type NewRow, type Patch, type Row, STATUSES } from '../model/row.ts';
import type { Stage } from '../model/stage.ts';
import { Board } from './board.ts';
import type { Claim } from './claim.ts';
import { upgradeFormat } from './format.ts';
import { openPostgres } from './postgres/index.ts';
import { openSqlite } from './sqlite.ts';
import type { Database, Engine } from './tables.ts';

export const ENGINES: readonly Engine[] = ['sqlite', 'postgres'];
export const MIGRATION = 'upgrade';

/** Call it inside `describe`. What it returns gives a test an empty database of its own. */
export function databasesOn(engine: Engine): () => Promise<Database> {
  let server: Postgres | undefined;
  beforeAll(async () => {
    if (engine === 'postgres') server = await startPostgres();
  });
  afterAll(() => server?.stop());
  return async () => {
    const db = server ? await emptySchema(server) : openSqlite(':memory:');
    onTestFinished(() => db.destroy());
    return db;
  };
}

async function emptySchema({ connection }: Postgres): Promise<Database> {
  const schema = `board_${randomUUID().replaceAll('-', '')}`;
  const { db } = await openPostgres({ ...connection, options: `-c search_path=${schema}` });
  await sql`create schema ${sql.id(schema)}`.execute(db);
  return db;
}

export interface Bench {
  db: Database;
  board: Board;
  add(target: string, more?: Partial<NewRow>): Promise<number>;
  row(id: number): Promise<Row>;
  /** Claims the next row that a stage with these picks may have, and fails when there is none. */
  claim(picks?: Picks): Promise<Claim>;
  /** Writes to a row as a stage does. */
  write(id: number, patch: Patch, stage?: Partial<Stage>): Promise<Row>;
}

/** Like `databasesOn`, with a board on each. */
export function boardsOn(engine: Engine): () => Promise<Bench> {
  const emptyDatabase = databasesOn(engine);
  return async () => {
    const db = await emptyDatabase();
    await upgradeFormat(db, engine, '1.0.0');
    const board = new Board(db);
    const row = async (id: number): Promise<Row> => (await board.row(id)).row;
    async function claimFor(stage: Stage): Promise<Claim> {
      const queue = board.queue({ migration: MIGRATION }, [stage]);
      await queue.wakeAll({ recheck: false });
      const claim = await queue.claim();
      if (!claim) throw new Error('No row can be claimed.');
      return claim;
    }
    return {
      ...{ db, board, row },
      add: (target, more) => board.addRow(MIGRATION, { target, ...more }, 'run'),
      claim: (picks = { status: 'queued' }) => claimFor(stagePicking(picks)),
      async write(id, patch, stage) {
        const claim = await claimFor({ ...stagePicking({ status: STATUSES, id }), ...stage });
        await claim.write({ action: 'write', patch }).finally(() => claim.release());
        return row(id);
      },
    };
  };
}

export function stagePicking(picks: Picks): Stage {
  return { name: 'worker', picks, writes: [], run: () => done() };
}

export function changeAt(head: string, base = 'base-1'): Change {
  return { base, head, replaces: null, files: [], findings: [], repairs: [], bundle: 'bundle', diff: 'diff' };
}

/** Those in tests/boards, with how often agents ran on their third row. */
export const OLD_BOARDS = [
  { name: 'format-1-first', format: 1, runs: 0 },
  { name: 'format-1', format: 1, runs: 0 },
  { name: 'format-2', format: 2, runs: 1 },
  { name: 'format-3', format: 3, runs: 3 },
];

/** Gives the path of the board's file. */
export async function oldBoard(name: string, home: string): Promise<string> {
  const path = join(home, 'board.db');
  const sqlite = new DatabaseSync(path);
  sqlite.exec(await readFile(new URL(`../../tests/boards/${name}.sql`, import.meta.url), 'utf8'));
  sqlite.close();
  return path;
}
