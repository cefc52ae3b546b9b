import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Board } from './board.ts';
import { databasesOn, ENGINES, OLD_BOARDS, oldBoard } from './fixture.ts';
import { FORMAT_STEPS, type FormatStep, upgradeFormat } from './format.ts';
import { openBoard } from './open-board.ts';
import { openSqlite } from './sqlite.ts';
import type { Database } from './tables.ts';

const addOwners: FormatStep = async (db) => {
  await db.schema.alterTable('rows').addColumn('owner', 'text').execute();
  await db.updateTable('rows').set({ kind: 'upgraded' }).execute();
};
const NEXT_STEPS = [...FORMAT_STEPS, addOwners];

async function metaOf(db: Database): Promise<Record<string, string>> {
  const entries = await db.selectFrom('meta').selectAll().execute();
  return Object.fromEntries(entries.map(({ name, value }) => [name, value]));
}

describe.each(ENGINES)('the format of a board on %s', (engine) => {
  const emptyDatabase = databasesOn(engine);

  async function usedBoard(): Promise<{ db: Database; board: Board; id: number }> {
    const db = await emptyDatabase();
    await upgradeFormat(db, engine, '1.0.0');
    const board = new Board(db);
    const id = await board.addRow('upgrade', { target: '/a' }, 'run');
    await board.set(id, 'note', 'kept', 'ada');
    return { db, board, id };
  }

  test('an added step runs once, and the board keeps its rows, cells and events', async () => {
    const { db, board, id } = await usedBoard();
    await upgradeFormat(db, engine, '2.0.0', NEXT_STEPS);
    await upgradeFormat(db, engine, '2.1.0', NEXT_STEPS);
    expect((await board.row(id)).row).toMatchObject({ kind: 'upgraded', note: 'kept' });
    expect(await board.events(id)).toHaveLength(2);
    expect(await metaOf(db)).toEqual({ format: String(NEXT_STEPS.length), written_by: '2.0.0' });
  });

  test('a failing step leaves the board as it was, without the steps before it', async () => {
    const { db, board, id } = await usedBoard();
    const snapshot = (): Promise<unknown> =>
      Promise.all([metaOf(db), db.selectFrom('rows').selectAll().execute(), board.row(id)]);
    const before = await snapshot();
    const failing: FormatStep = () => Promise.reject(new Error('The step broke.'));
    await expect(upgradeFormat(db, engine, '2.0.0', [...NEXT_STEPS, failing])).rejects.toThrow('The step broke.');
    expect(await snapshot()).toEqual(before);
  });

  test('a newer board is refused, with the name of the Drover that wrote it', async () => {
    const { db } = await usedBoard();
    await upgradeFormat(db, engine, '2.0.0', NEXT_STEPS);
    await expect(upgradeFormat(db, engine, '1.0.0')).rejects.toMatchObject({
      code: 'board-too-new',
      message: expect.stringContaining('written by Drover 2.0.0'),
    });
    expect((await metaOf(db)).written_by).toBe('2.0.0');
  });

  test('runs that start at once on an empty board all get it, made once', async () => {
    const db = await emptyDatabase();
    await Promise.all([1, 2, 3, 4].map(() => upgradeFormat(db, engine, '2.0.0', NEXT_STEPS)));
    expect((await metaOf(db)).format).toBe(String(NEXT_STEPS.length));
  });
});

describe('a board on disk', () => {
  async function folder(): Promise<string> {
    const path = await mkdtemp(join(tmpdir(), 'drover-board-'));
    onTestFinished(() => rm(path, { recursive: true }));
    return path;
  }

  test('is made by a run only, and holds its rows when opened again', async () => {
    const options = { home: join(await folder(), 'home'), version: '1.0.0' };
    await (await openBoard({ ...options, create: false })).close();
    expect(existsSync(options.home)).toBe(false);
    const first = await openBoard({ ...options, create: true });
    await first.addRow('upgrade', { target: '/a' }, 'run');
    await first.close();
    const second = await openBoard({ ...options, create: false });
    expect(await second.list()).toMatchObject([{ row: { target: '/a' } }]);
    await second.close();
  });

  test.each(OLD_BOARDS)('$name, as its commit wrote it, opens whole', async ({ name, runs }) => {
    const home = await folder();
    const sqlite = new DatabaseSync(await oldBoard(name, home));
    const tables = sqlite.prepare("select name from sqlite_master where type = 'table' and name != 'meta'").all();
    // The one thing that an upgrade adds to what is there.
    const contents = () =>
      JSON.stringify(tables.map((table) => sqlite.prepare(`select * from "${table.name}"`).all())).replaceAll(
        '{\\"repairs\\":[],',
        '{',
      );
    const before = contents();

    const board = await openBoard({ home, version: '2.0.0', create: false });
    expect(contents()).toEqual(before);
    expect((await board.list()).map(({ row }) => row.status)).toEqual(['merged', 'review', 'stuck']);
    expect([(await board.row(2)).row.owner, (await board.runs.of(3)).length]).toEqual(['payments', runs]);
    for (const id of [1, 2, 3]) expect((await board.row(id)).row.change?.repairs).toBeInstanceOf(Array);
    const secret = await board.tokens.create({ name: 'ada', role: 'viewer', owners: [] });
    expect(await board.tokens.find(secret)).toMatchObject({ name: 'ada' });
    const { resumeAt } = (await board.row(3)).row.reason ?? {};
    expect((await board.command(3, 'retry', 'ada')).status).toBe(resumeAt);
    await board.close();
    sqlite.close();
  });

  test('is refused when it is newer', async () => {
    const home = await folder();
    const newer = openSqlite(join(home, 'board.db'));
    await upgradeFormat(newer, 'sqlite', '2.0.0', NEXT_STEPS);
    await newer.destroy();
    await expect(openBoard({ home, version: '1.0.0', create: true })).rejects.toMatchObject({ code: 'board-too-new' });
  });

  test('is named when the file is no database', async () => {
    const home = await folder();
    await writeFile(join(home, 'board.db'), 'These are notes, and no database.\n'.repeat(50));
    await expect(openBoard({ home, version: '1.0.0', create: true })).rejects.toMatchObject({ code: 'board-unusable' });
  });
});
