import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Baseline, GateSummary } from '../../model/evidence.ts';
import { FINISHED, type Patch, STATUSES, type Status } from '../../model/row.ts';
import { Board } from '../board.ts';
import { type Bench, boardsOn, changeAt, ENGINES, MIGRATION } from '../fixture.ts';
import { upgradeFormat } from '../format.ts';
import { thisProcess } from '../holder.ts';
import { takeLease } from '../leases.ts';
import { inSnapshot, tableNames } from '../snapshot.ts';
import { openSqlite } from '../sqlite.ts';
import { dropLogs, REMOVED_LOG } from './old-logs.ts';
import { shrinkFile, trimBoard } from './trim-board.ts';
import { findUnnamed, removeAttachments } from './unnamed-attachments.ts';

const daysAgo = (days: number): string => new Date(Date.now() - days * 24 * 3600_000).toISOString();
const ALL = ['attempt', 'bundle', 'diff', 'lock', 'log', 'runs'];
const ABOUT = { stage: 'migrate', step: 'repair', role: 'repair', agent: 'command:true' } as const;

/** A row with all that the stages attach, and a transcript. `kept` says which of those are still there. */
async function workedRow({ board, db }: Bench, name: string, status: Status, more: Patch = {}) {
  const ids: Record<string, string> = {};
  for (const part of ALL)
    ids[part] = await board.attach(part === 'runs' ? `[{"log":"${ids.attempt}"}]` : `${part} of ${name}`);
  const { bundle = '', diff = '', lock, log, runs } = ids;
  const baseline = { gates: [{ log } as GateSummary], runs, lock } as Baseline;
  const cells = { status, baseline, change: { ...changeAt('head'), bundle, diff }, ...more };
  const id = await board.addRow(MIGRATION, { target: `/${name}` }, 'run', name, cells);
  const admission = await board.ledger.startRun(
    { row: { id, migration: MIGRATION }, caps: { row: {}, migration: {} } },
    ABOUT,
    1000,
  );
  const run = (admission as { granted: { id: number } }).granted.id;
  await board.runs.append(run, { type: 'reply', text: 'Done.' });
  async function kept(): Promise<string[]> {
    const present = (await db.selectFrom('attachments').select('id').execute()).map((each) => each.id);
    return ALL.filter((part) => present.includes(ids[part] ?? ''));
  }
  return { id, kept, transcript: async () => (await board.runs.transcript(run)).map(({ type }) => type) };
}

async function age({ db }: Bench, days: number): Promise<void> {
  for (const table of ['events', 'attached'] as const)
    await db
      .updateTable(table)
      .set({ at: daysAgo(days) })
      .execute();
}

describe.each(ENGINES)('gc on %s', (engine) => {
  const emptyBench = boardsOn(engine);

  test('takes only the logs of rows that finished long ago, and leaves word of that', async () => {
    const bench = await emptyBench();
    const rows = new Map<Status, Awaited<ReturnType<typeof workedRow>>>();
    for (const status of STATUSES) rows.set(status, await workedRow(bench, status, status));
    await age(bench, 100);
    expect(await trimBoard(bench.db, { days: 101 })).toMatchObject({ rows: 0, attachments: 0, bytes: 0 });

    const foreseen = await trimBoard(bench.db, { days: 90, dryRun: true });
    expect(await rows.get('merged')?.kept()).toEqual(ALL);
    expect(await trimBoard(bench.db, { days: 90 })).toEqual(foreseen);
    expect(foreseen).toMatchObject({ rows: 5, attachments: 15, transcripts: 5 });
    for (const [status, { id, kept, transcript }] of rows) {
      const isOver = FINISHED.includes(status);
      expect([status, await kept(), await transcript()]).toEqual(
        isOver ? [status, ['bundle', 'diff', 'lock'], ['removed']] : [status, ALL, ['reply']],
      );
      const log = await bench.board.attachment((await bench.row(id)).baseline?.gates[0]?.log ?? '');
      expect(Buffer.from(log).toString()).toBe(isOver ? REMOVED_LOG : `log of ${status}`);
    }
    await age(bench, 100);
    expect(await trimBoard(bench.db, { days: 0 })).toMatchObject({ rows: 0, attachments: 0, transcripts: 0 });
  });

  test('spares a finished row that is watched, being reverted, held by a stage or lately edited', async () => {
    const bench = await emptyBench();
    const [watched, reverting, held, edited] = [
      await workedRow(bench, 'watched', 'merged', { health: 'watching' }),
      await workedRow(bench, 'reverting', 'merged', { revertOrder: { why: 'It broke.', merges: true } }),
      await workedRow(bench, 'held', 'merged'),
      await workedRow(bench, 'edited', 'closed'),
    ];
    await age(bench, 100);
    await takeLease(bench.db, `row:${held.id}`);
    await bench.board.set(edited.id, 'note', 'Why was this closed?', 'ada');
    await trimBoard(bench.db, { days: 90 });
    for (const row of [watched, reverting, held, edited])
      expect([await row.kept(), await row.transcript()]).toEqual([ALL, ['reply']]);
  });

  test('frees the rows of processes that are gone, and a dry run says so', async () => {
    const bench = await emptyBench();
    const { db } = bench;
    for (const holder of [thisProcess().replace(/@\d+@/, '@earlier@'), '1@1@elsewhere'])
      await takeLease(db, `row:${(await workedRow(bench, holder, 'merged')).id}`, holder);
    await db
      .updateTable('leases')
      .set({ expires_at: daysAgo(100) })
      .execute();
    await age(bench, 100);
    const foreseen = await trimBoard(db, { days: 90, dryRun: true });
    expect(foreseen).toMatchObject({ rows: 2, inUse: false });
    expect(await db.selectFrom('leases').selectAll().execute()).toHaveLength(2);
    expect(await trimBoard(db, { days: 90 })).toEqual(foreseen);
    expect(await db.selectFrom('leases').selectAll().execute()).toEqual([]);
  });

  test('takes neither its row nor its logs from a stage that slept on this machine', async () => {
    const bench = await emptyBench();
    const { board, db } = bench;
    await bench.add('/a');
    const claim = await bench.claim();
    const log = await board.attach('not yet named');
    await age(bench, 1);
    await db
      .updateTable('leases')
      .set({ expires_at: daysAgo(1) })
      .execute();
    expect(await trimBoard(db, { days: 90 })).toMatchObject({ attachments: 0, inUse: true });
    await claim.write({ action: 'write', patch: { log } }).finally(() => claim.release());
  });

  test('spares a row that was retried after it was picked', async () => {
    const bench = await emptyBench();
    const { id, transcript } = await workedRow(bench, 'a', 'closed');
    await age(bench, 100);
    await bench.board.command(id, 'retry', 'ada');
    await dropLogs(bench.db, [id], daysAgo(90));
    expect(await transcript()).toEqual(['reply']);
  });

  test('keeps whatever a cell, a note, a record or a reason names, however deep in other attachments', async () => {
    const bench = await emptyBench();
    const { board, db } = bench;
    const deep = async (name: string): Promise<string> =>
      board.attach(`see ${await board.attach(`{"a":"${await board.attach(name)}"}`)}.`);
    const old = await workedRow(bench, 'old', 'done', {
      'plan:report': await deep('report'),
      ownStage: { log: await deep('cell'), shared: await board.attach('log of old') },
      reason: { code: 'done', message: `See ${await deep('reason')}` },
    });
    await board.notebook(old.id).write('work:step', { bundle: await deep('note') });
    await board.setRecord(MIGRATION, 'plan', [await deep('record')]);
    await deep('nobody');
    await age(bench, 100);
    expect(await trimBoard(db, { days: 90 })).toMatchObject({ attachments: 3 + 2 });
    expect(await old.kept()).toEqual(['bundle', 'diff', 'lock', 'log']);
  });

  test('leaves what a stage has attached and not yet named, and what that names', async () => {
    const bench = await emptyBench();
    const { board, db } = bench;
    const [inner] = [await board.attach('inner'), await board.attach('again'), await board.attach('abandoned')];
    await age(bench, 100);
    await bench.add('/a');
    const claim = await bench.claim();
    const fresh = [inner, await board.attach('again'), await board.attach(`new, with ${inner}`)];
    await sleep(5);
    expect(await trimBoard(db, { days: 0 })).toMatchObject({ attachments: 1, inUse: true });
    for (const id of fresh) await expect(board.attachment(id)).resolves.toBeDefined();
    await claim.release();
    expect(await trimBoard(db, { days: 0 })).toMatchObject({ attachments: 3, inUse: false });
  });

  test('leaves what is attached again between its look and its removal', async () => {
    const bench = await emptyBench();
    const { board, db } = bench;
    const id = await board.attach('log');
    await age(bench, 100);
    const found = await findUnnamed(db, daysAgo(1));
    expect([...found.keys()]).toEqual([id]);
    await board.attach('log');
    expect((await removeAttachments(db, found, daysAgo(1))).size).toBe(0);
  });

  // SQLite has one writer at a time.
  if (engine === 'sqlite') return;
  test('makes a stage that attaches during a removal wait, and store it anew', async () => {
    const { board, db } = await emptyBench();
    const id = await board.attach('log');
    let attaching: Promise<string> | undefined;
    await db.transaction().execute(async (transaction) => {
      await transaction.deleteFrom('attached').execute();
      attaching = new Board(db).attach('log');
      await sleep(100);
      await transaction.deleteFrom('attachments').execute();
    });
    await attaching;
    expect(Buffer.from(await board.attachment(id)).toString()).toBe('log');
  });
});

test('a file that an export is reading is not said to have shrunk', async () => {
  const home = await mkdtemp(join(tmpdir(), 'drover-gc-'));
  const [db, reader] = [openSqlite(join(home, 'board.db')), openSqlite(join(home, 'board.db'))];
  onTestFinished(() => Promise.all([db.destroy(), reader.destroy()]).then(() => rm(home, { recursive: true })));
  await upgradeFormat(db, 'sqlite', '1.0.0');
  await sql`pragma busy_timeout = 0`.execute(db);
  await inSnapshot(reader, async (snapshot) => {
    await tableNames(snapshot);
    expect(await shrinkFile(db)).toBe(false);
  });
  expect(await shrinkFile(db)).toBe(true);
});
