import { createHash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Board } from '../board.ts';
import { databasesOn, ENGINES, MIGRATION, OLD_BOARDS, oldBoard } from '../fixture.ts';
import { FORMAT_STEPS, formatOf, upgradeFormat } from '../format.ts';
import { takeLease } from '../leases.ts';
import { loseAnswerTo } from '../postgres/fixture.ts';
import { BATCH, batchesOf, inSnapshot, tableNames, untyped } from '../snapshot.ts';
import { openSqlite } from '../sqlite.ts';
import type { Database, Engine } from '../tables.ts';
import { type Batch, CARGO, TRAVELLING, writeCargo } from './cargo.ts';
import { exportBoard, type Moved } from './export-board.ts';
import { MAX_LINE_BYTES } from './export-format.ts';
import { importBoard, refuseUnlessEmpty } from './import-board.ts';

const version = '1.0.0';
const BYTES = Buffer.from([0, 255, 10, 13, 31, 139]);
const ABOUT = { stage: 'migrate', step: 'repair', role: 'repair', agent: 'command:true' } as const;
const CHARGE = { usd: 0.1 + 0.2, assumed: false, inputTokens: 7, cachedTokens: 0, outputTokens: 3 };
const emptySchema = databasesOn('postgres');

async function folder(): Promise<string> {
  const path = await mkdtemp(join(tmpdir(), 'drover-backup-'));
  onTestFinished(() => rm(path, { recursive: true }));
  return path;
}

function sqliteAt(path: string): Database {
  const db = openSqlite(path);
  onTestFinished(() => db.destroy());
  return db;
}

async function emptyBoard(engine: Engine, path = ':memory:'): Promise<Database> {
  const db = engine === 'postgres' ? await emptySchema() : sqliteAt(path);
  await upgradeFormat(db, engine, version);
  return db;
}

/** Something in every table that travels. */
async function fill(db: Database): Promise<{ board: Board; secret: string }> {
  const board = new Board(db);
  await board.register({ name: MIGRATION, source: { file: '/m.ts' }, hash: 'h' });
  const id = await board.addRow(MIGRATION, { target: '/ä\u2028b' }, 'run');
  await board.addRow(MIGRATION, { target: '/b', waitsFor: [id] }, 'run');
  await board.set(id, 'bundle', await board.attach(BYTES), 'ada');
  await board.attach('');
  await board.setRecord(MIGRATION, 'pause', { by: 'ada' });
  await board.notebook(id).write('fact:seen', 'line\nline');
  await board.fixes.remember({ signature: 's', patch: '+a\r\n', agent: 'a', row: id });
  const account = { row: { id, migration: MIGRATION }, caps: { row: {}, migration: {} } };
  await board.ledger.startRun(account, ABOUT, 60_000);
  await board.ledger.reserve(account, 1, 'model', CHARGE);
  await board.runs.append(1, { type: 'reply', text: 'Done.' });
  await board.ledger.endRun(1, 5);
  return { board, secret: await board.tokens.create({ name: 'ada', role: 'operator', owners: [] }) };
}

async function exported(db: Database, onWrite?: () => Promise<unknown>): Promise<Buffer> {
  let chunks: Buffer[] = [];
  const open = (): Writable => {
    const own: Buffer[] = [];
    chunks = own;
    return new Writable({
      write(chunk, _, done) {
        own.push(chunk);
        Promise.resolve(onWrite?.()).then(() => done(), done);
      },
    });
  };
  await exportBoard(db, { version, open });
  return Buffer.concat(chunks);
}

const imported = async (file: Buffer | string, db: Database): Promise<Moved> =>
  importBoard(Readable.from([Buffer.from(file)]), { version, scratch: await folder(), withTarget: (use) => use(db) });

async function contents(db: Database): Promise<Record<string, string[]>> {
  const all: Record<string, string[]> = {};
  for (const table of TRAVELLING.keys()) {
    const records = await untyped(db).selectFrom(table).selectAll().execute();
    all[table] = records
      .map((record) =>
        JSON.stringify(record, (key, value) => (key === 'content' ? [...(record.content as Uint8Array)] : value)),
      )
      .sort();
  }
  return all;
}

/** More than a pipe holds, so that the export has read only its first tables when it first writes. */
async function addBallast(db: Database): Promise<void> {
  const noise = (seed: number): string =>
    createHash('shake256', { outputLength: 300_000 }).update(String(seed)).digest('base64');
  const board = new Board(db);
  await board.set(1, 'ballast', noise(0).slice(0, 60_000), 'ada');
  await board.setRecord(MIGRATION, 'ballast', noise(1));
  await board.notebook(1).write('fact:ballast', noise(2));
}

test('every table of the newest format either travels or is meant to stay', async () => {
  const db = await emptyBoard('sqlite');
  expect(Object.keys(CARGO).sort()).toEqual((await tableNames(db)).sort());
  await fill(db);
  expect(Object.entries(await contents(db)).filter(([, records]) => records.length === 0)).toEqual([]);
});

describe.each(ENGINES)('a board on %s', (engine) => {
  test.each(ENGINES)('arrives whole on %s, and numbers on from there', async (other) => {
    const [source, target] = [await emptyBoard(engine), await emptyBoard(other)];
    const { secret } = await fill(source);
    expect((await imported(await exported(source), target)).counts).toMatchObject({ rows: 2, attachments: 2 });
    expect(await contents(target)).toEqual(await contents(source));

    const board = new Board(target);
    expect(await board.tokens.find(secret)).toMatchObject({ name: 'ada' });
    expect(await board.addRow(MIGRATION, { target: '/c' }, 'run')).toBe(3);
    const account = { row: { id: 3, migration: MIGRATION }, caps: { row: {}, migration: {} } };
    expect(await board.ledger.startRun(account, ABOUT, 1000)).toMatchObject({ granted: { id: 2 } });
    expect(await board.ledger.reserve(account, 2, 'model', CHARGE)).toEqual({ granted: 2 });
    await board.runs.append(2, { type: 'reply', text: 'Again.' });
    await board.fixes.remember({ signature: 't', patch: '+b', agent: 'a', row: 3 });
    expect((await board.fixes.list()).map(({ id }) => id)).toEqual([1, 2]);
  });

  test('is exported as it was at one moment, while writers go on', async () => {
    const path = join(await folder(), 'board.db');
    const [source, target] = [await emptyBoard(engine, path), await emptyBoard('sqlite')];
    await fill(source);
    await addBallast(source);
    const before = await contents(source);
    const writer = new Board(engine === 'sqlite' ? sqliteAt(path) : source);
    let writes = 0;
    const file = await exported(source, async () => {
      const id = await writer.addRow(MIGRATION, { target: `/late-${writes++}` }, 'run');
      await writer.fixes.remember({
        signature: `${id}`,
        patch: await writer.attach(`late ${id}`),
        agent: 'a',
        row: id,
      });
    });
    await imported(file, target);
    expect(writes).toBeGreaterThan(1);
    expect(await contents(target)).toEqual(before);
  });

  test('is read in batches of bounded size', async () => {
    const db = await emptyBoard(engine);
    for (const fill of 'abcde') await new Board(db).attach(fill.repeat(BATCH.bytes / 2));
    const lengths: number[] = [];
    await inSnapshot(db, async (snapshot) => {
      const all = snapshot.selectFrom('attachments').selectAll().orderBy('id');
      for await (const { length } of batchesOf(snapshot, all, 'content')) lengths.push(length);
    });
    expect(lengths).toEqual([2, 2, 1]);
  });

  test('takes no import unless it is empty, and a worker or a sign-in link does not count', async () => {
    const [source, target] = [await emptyBoard('sqlite'), await emptyBoard(engine)];
    await fill(source);
    const file = await exported(source);
    await new Board(target).tokens.createLink('ada');
    await new Board(target).roster.report({ name: 'w', version, slots: 1, state: 'ready', posts: {} });
    await imported(file, target);
    const before = await contents(target);
    await expect(imported(file, target)).rejects.toMatchObject({ code: 'board-not-empty' });
    expect(await contents(target)).toEqual(before);
  });

  // The steps run before the target is opened, so one old board is enough for the slower engine.
  test.each(engine === 'sqlite' ? OLD_BOARDS : OLD_BOARDS.slice(0, 1))(
    'takes an export of $name, which exporting did not upgrade',
    async ({ name, format }) => {
      const [source, target] = [sqliteAt(await oldBoard(name, await folder())), await emptyBoard(engine)];
      const file = await exported(source);
      expect(await formatOf(source, version)).toBe(format);
      expect((await imported(file, target)).header.format).toBe(format);
      await upgradeFormat(source, 'sqlite', version);
      expect(await contents(target)).toEqual(await contents(source));
    },
  );
});

test('nothing that belongs to a process travels, so a restored board starts nothing and holds nothing', async () => {
  const [source, target] = [await emptyBoard('sqlite'), await emptyBoard('sqlite')];
  const { board } = await fill(source);
  const account = { row: { id: 1, migration: MIGRATION }, caps: { row: { maxMinutes: 10 }, migration: {} } };
  await board.ledger.startRun(account, ABOUT, 590_000);
  await board.ledger.reserve(account, 2, 'model', CHARGE);
  await takeLease(source, 'row:1');
  await board.orders.give({ migration: MIGRATION }, '{"autoMerge":true}', () => false);
  await board.roster.report({ name: 'w', version, slots: 1, state: 'ready', posts: {} });
  await board.roster.decline(1, 'No Go.');
  const link = await board.tokens.createLink('ada');
  await imported(await exported(source), target);

  const restored = new Board(target);
  for (const table of ['leases', 'orders', 'workers', 'declines'] as const)
    expect(await target.selectFrom(table).selectAll().execute()).toEqual([]);
  expect(await restored.tokens.find(link)).toBeUndefined();
  expect((await restored.runs.of(1))[1]).toMatchObject({
    outcome: expect.stringContaining('had not ended'),
    calls: [{ usd: CHARGE.usd }],
  });
  expect(await board.ledger.startRun(account, ABOUT, 590_000)).toBe('wait');
  expect(await restored.ledger.startRun(account, ABOUT, 590_000)).toHaveProperty('granted');
});

test('an attachment that no import would take stops the export before anything is written', async () => {
  const db = await emptyBoard('sqlite');
  await sql`insert into attachments values ('huge', zeroblob(${sql.lit(193 * 1024 * 1024)}))`.execute(db);
  await expect(exportBoard(db, { version, open: () => expect.unreachable() })).rejects.toMatchObject({
    code: 'record-too-large',
    message: 'The record huge of attachments takes over 256 MB in an export.',
  });
});

test('batches of many lengths share two statements on SQLite, as each statement keeps its last values in memory', async () => {
  const db = await emptyBoard('sqlite');
  async function* batches(): AsyncGenerator<Batch> {
    for (const length of [1, 2, 24, 25, 26, 77]) {
      const records = Array.from({ length }, (_, index) => ({ id: `${length} ${index}`, content: BYTES }));
      yield { table: 'attachments', records };
    }
  }
  const statements = new Set<string>();
  const watched = db.withPlugin({
    transformQuery({ node, queryId }) {
      statements.add(db.getExecutor().compileQuery(node, queryId).sql);
      return node;
    },
    transformResult: async ({ result }) => result,
  });
  await writeCargo(watched, batches());
  expect(statements.size).toBe(2);
  expect((await contents(db)).attachments).toHaveLength(155);
});

describe('on PostgreSQL', () => {
  test('a snapshot may idle for longer than a transaction that writes', async () => {
    const show = sql<{ idle: string }>`select current_setting('idle_in_transaction_session_timeout') as idle`;
    expect((await inSnapshot(await emptySchema(), (snapshot) => show.execute(snapshot))).rows).toEqual([
      { idle: '1h' },
    ]);
  });

  test('an export that loses its connection starts again', async () => {
    const [source, target] = [await emptyBoard('postgres'), await emptyBoard('sqlite')];
    await fill(source);
    await addBallast(source);
    const cut = sql`select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'drover' and xact_start is not null and pid <> pg_backend_pid()`;
    let cuts: number | undefined;
    const file = await exported(source, async () => {
      cuts ??= (await cut.execute(source)).rows.length;
    });
    await imported(file, target);
    expect(cuts).toBe(1);
    expect(await contents(target)).toEqual(await contents(source));
  });

  test.each(['insert into "events"', 'commit'])(
    'an import that gets no answer to its %s arrives once',
    async (statement) => {
      const [source, target] = [await emptyBoard('sqlite'), await emptyBoard('postgres')];
      await fill(source);
      const isLost = loseAnswerTo(statement);
      const { counts } = await imported(await exported(source), target);
      expect([isLost(), counts.rows]).toEqual([true, 2]);
      expect(await contents(target)).toEqual(await contents(source));
    },
  );

  test('an import that fails near its end leaves the board empty', async () => {
    const [source, target] = [await emptyBoard('sqlite'), await emptyBoard('postgres')];
    await fill(source);
    await sql`alter table attachments add constraint refuses check (id = '')`.execute(target);
    await expect(imported(await exported(source), target)).rejects.toMatchObject({
      code: 'board-unusable',
      message: expect.stringContaining('refuses'),
    });
    expect(Object.values(await contents(target)).flat()).toEqual([]);
  });

  test("another program's database is refused", async () => {
    const target = await emptySchema();
    await sql`create table tokens (secret text)`.execute(target);
    await expect(refuseUnlessEmpty(target)).rejects.toMatchObject({ code: 'board-unusable' });
  });
});

describe('a file', () => {
  const text = (file: Buffer): string => gunzipSync(file).toString();
  const flipped = (file: Buffer, at: number): Buffer =>
    Buffer.from(file.map((byte, index) => (index === at ? ~byte : byte)));
  const NEWER = `"format":${FORMAT_STEPS.length + 1}`;

  async function someExport(): Promise<Buffer> {
    const source = await emptyBoard('sqlite');
    await fill(source);
    return exported(source);
  }

  test.each<[string, string, (file: Buffer) => Buffer | string]>([
    ['that is empty', 'not-an-export', () => ''],
    ['of other JSON', 'not-an-export', () => '{"rows":[]}\n'],
    ['with no line end in sight', 'not-an-export', () => 'x'.repeat(5000)],
    ['that is cut in half', 'export-truncated', (file) => file.subarray(0, file.length / 2)],
    ['that lacks its last byte', 'export-truncated', (file) => file.subarray(0, -1)],
    ['that is packed twice, and cut', 'export-truncated', (file) => gzipSync(file).subarray(0, -1)],
    ['that is cut within its header', 'export-truncated', (file) => text(file).slice(0, 60)],
    ['that is cut within a line', 'export-truncated', (file) => text(file).slice(0, 900)],
    ['that is cut between lines', 'export-truncated', (file) => text(file).replace(/\{"end".*\n/, '')],
    ['with a broken header', 'export-damaged', (file) => text(file).replace('"at"', '"on"')],
    ['with a flipped byte', 'export-damaged', (file) => flipped(file, file.length - 6)],
    ['with an edited value', 'export-damaged', (file) => text(file).replace('"queued"', '"merged"')],
    ['that lacks a line', 'export-damaged', (file) => text(file).replace(/\{"table":"notes".*\n/, '')],
    ['with a broken line', 'export-damaged', (file) => text(file).replace('{"table":"notes"', '"notes"')],
    ['with a doubled line', 'export-damaged', (file) => text(file).replace(/\{"table":"rows".*\n/, '$&$&')],
    ['with an unknown column', 'export-damaged', (file) => text(file).replace('"origin"', '"source"')],
    ['with a value of no known shape', 'export-damaged', (file) => text(file).replace('"base64"', '"hex"')],
    [
      'with an order for workers',
      'export-damaged',
      (file) => text(file).replace('"table":"notes"', '"table":"orders"'),
    ],
    ['of two exports', 'export-damaged', (file) => Buffer.concat([file, file])],
    ['of a newer board', 'export-too-new', (file) => text(file).replace(/"format":\d+/, NEWER)],
    ['in a newer layout', 'export-too-new', (file) => text(file).replace('"version":1', '"version":2')],
  ])('%s is refused with %s, before the board is opened', async (_, code, spoil) => {
    const input = Readable.from([Buffer.from(spoil(await someExport()))]);
    const withTarget = (): never => expect.unreachable();
    await expect(importBoard(input, { version, scratch: await folder(), withTarget })).rejects.toMatchObject({ code });
  });

  test('with a line that never ends is refused before it fills the memory', async () => {
    const [header] = text(await someExport()).split('\n');
    const piece = Buffer.alloc(MAX_LINE_BYTES / 256, 'x');
    const input = Readable.from([Buffer.from(`${header}\n`), ...Array(257).fill(piece)]);
    const options = { version, scratch: await folder(), withTarget: (): never => expect.unreachable() };
    await expect(importBoard(input, options)).rejects.toThrow('line 2 is over 256 MB');
  });

  test('that was piped through gzip once more is still whole', async () => {
    expect((await imported(gzipSync(await someExport()), await emptyBoard('sqlite'))).counts.rows).toBe(2);
  });

  test('that was unpacked, and saved on Windows, is still whole', async () => {
    const file = `\ufeff${text(await someExport()).replaceAll('\n', '\r\n')}\r\n`;
    expect((await imported(file, await emptyBoard('sqlite'))).counts.rows).toBe(2);
  });
});
