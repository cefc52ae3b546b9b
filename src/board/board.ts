import { createHash, randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { AttachmentId } from '../model/evidence.ts';
import { TITLE } from '../model/plan.ts';
import type { NewRow, Patch, Row } from '../model/row.ts';
import type { Attachments, Stage, StageBoard } from '../model/stage.ts';
import type { Commons } from '../model/worker.ts';
import { type Application, admitRow } from './admit-row.ts';
import { commonsOn } from './commons.ts';
import { Feed } from './feed.ts';
import { Fixes } from './fixes.ts';
import { insertRow } from './insert-row.ts';
import { heldUnder, isLeased, namedLease, withLease } from './leases.ts';
import { Ledger } from './ledger.ts';
import { Notebook } from './notebook.ts';
import { Orders } from './orders.ts';
import { type Placement, placeRows } from './place-rows.ts';
import type { Post } from './post.ts';
import { hastenPolls, Queue } from './queue.ts';
import { type History, readHistories, readRows } from './read-rows.ts';
import { type MigrationRecord, register } from './register.ts';
import { Roster } from './roster.ts';
import { Runs } from './runs.ts';
import { rowsIn, type Scope } from './scope.ts';
import type { Seen } from './seen.ts';
import { steerRow } from './steer-row.ts';
import { type Command, checkEdit, commandPatch, editPatch, revertPatch } from './steering.ts';
import { assemble, readRow, type StoredRow } from './stored-row.ts';
import { type Database, now } from './tables.ts';
import { Tenure } from './tenure.ts';
import { Tokens } from './tokens.ts';
import { traitsOf } from './traits.ts';
import type { EventDetail } from './write-row.ts';

export type { MigrationRecord };

export interface RowEvent extends EventDetail {
  at: string;
  actor: string;
  action: string;
}

/** Calls `wake` when a row may have work. */
export type Listen = (wake: () => Promise<void>) => Promise<void>;

/** Listings leave out the large cells, so that thousands of rows stay cheap. */
const LISTED_CELLS = ['risk', 'branch', 'costUsd', 'merging', 'pr', 'revertOrder', 'owners', 'wave', 'health', TITLE];

export class Board implements Attachments {
  readonly ledger: Ledger;
  readonly runs: Runs;
  readonly fixes: Fixes;
  readonly tokens: Tokens;
  readonly roster: Roster;
  readonly orders: Orders;
  readonly tenure = new Tenure();
  /** These two are there only on a board that several machines can share. */
  readonly commons?: Commons;
  readonly listen?: Listen;
  readonly #db: Database;

  constructor(db: Database, listen?: Listen) {
    this.roster = new Roster(db);
    this.orders = new Orders(db);
    this.commons = traitsOf(db).engine === 'postgres' ? commonsOn(db) : undefined;
    this.listen = listen;
    this.#db = db;
    this.ledger = new Ledger(db);
    this.runs = new Runs(db);
    this.fixes = new Fixes(db);
    this.tokens = new Tokens(db);
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  queue(scope: Scope, stages: readonly Stage[], post?: Post): Queue {
    return new Queue(this.#db, scope, stages, post);
  }

  notebook(id: number): Notebook {
    return new Notebook(this.#db, id, this.tenure.vouch);
  }

  /** Whether a stage holds this named lease. */
  isLeased(name: string): Promise<boolean> {
    return isLeased(this.#db, namedLease(name));
  }

  withLease<Result>(name: string, work: () => Promise<Result>): Promise<Result | undefined> {
    return withLease(this.#db, namedLease(name), (isHeld) =>
      this.tenure.during(async () => {
        if (!(await isHeld())) throw new Error(`The lease ${name} was lost.`);
      }, work),
    );
  }

  /** While `work` lasts, no order has these rows moved. */
  async reserving(ids: readonly number[], work: () => Promise<void>): Promise<void> {
    const [id, ...rest] = ids;
    if (id === undefined) return work();
    const inner = (): Promise<boolean> => this.reserving(rest, work).then(() => true);
    // Another command may have it, which keeps it from orders as well.
    if (!(await withLease(this.#db, `reserved:${id}`, inner))) await inner();
  }

  /** While `work` lasts, others can see that this migration's rows are being moved. */
  async asLoop(migration: string, work: () => Promise<void>): Promise<void> {
    await withLease(this.#db, `loop:${migration}/${randomUUID()}`, () => work());
  }

  /** The migrations that a loop is running for, and the rows that stages hold. */
  async activity(): Promise<{ loops: string[]; rows: number[] }> {
    const loops = (await heldUnder(this.#db, 'loop:')).map((name) => name.slice(0, name.lastIndexOf('/')));
    return { loops, rows: (await heldUnder(this.#db, 'row:')).map(Number) };
  }

  register(record: MigrationRecord): Promise<void> {
    return register(this.#db, record);
  }

  async migrations(): Promise<string[]> {
    const records = await this.#db.selectFrom('migrations').select('name').orderBy('name').execute();
    return records.map(({ name }) => name);
  }

  async definitionOf(migration: string): Promise<MigrationRecord> {
    const query = this.#db.selectFrom('migrations').selectAll().where('name', '=', migration);
    const { name, source, hash } = await query.executeTakeFirstOrThrow();
    return { name, hash, source: JSON.parse(source) };
  }

  /** Gives the row's id, and adds nothing when the target already has a row with this key. */
  async addRow(migration: string, row: NewRow, actor: string, origin = row.target, cells?: Patch): Promise<number> {
    const status = row.waitsFor?.length ? 'blocked' : 'queued';
    const added = { migration, actor, origin, cells, status } as const;
    await this.tenure.vouch();
    return this.#db.transaction().execute((transaction) => insertRow(transaction, row, added));
  }

  admit(application: Application): Promise<string | undefined> {
    return admitRow(this.#db, application);
  }

  /** For a migration whose keys are unique across its targets. */
  async rowByKey(migration: string, key: string): Promise<StoredRow | undefined> {
    const found = await rowsIn(this.#db, { migration }).select('id').where('key', '=', key).executeTakeFirst();
    return found && this.row(found.id);
  }

  async place(placement: Placement): Promise<void> {
    await this.tenure.vouch();
    return placeRows(this.#db, placement);
  }

  row(id: number): Promise<StoredRow> {
    return readRow(this.#db, id);
  }

  /** Rows with their status, reason and small cells only. */
  async list(scope?: Scope): Promise<StoredRow[]> {
    const rows = scope ? rowsIn(this.#db, scope) : this.#db.selectFrom('rows');
    const records = await rows.selectAll().orderBy('id').execute();
    const cells = await this.#db
      .selectFrom('cells')
      .selectAll()
      .where('name', 'in', LISTED_CELLS)
      .where('row_id', 'in', rows.select('id'))
      .execute();
    const byRow = new Map<number, typeof cells>();
    for (const cell of cells) byRow.set(cell.row_id, [...(byRow.get(cell.row_id) ?? []), cell]);
    return records.map((record) => assemble(record, byRow.get(record.id) ?? []));
  }

  /** Like `list`, with people's and added stages' small cells too. */
  rows(ids: readonly number[], longest?: number): Promise<StoredRow[]> {
    return readRows(this.#db, ids, longest);
  }

  async ids(scope?: Scope): Promise<number[]> {
    const rows = scope ? rowsIn(this.#db, scope) : this.#db.selectFrom('rows');
    return (await rows.select('id').orderBy('id').execute()).map(({ id }) => id);
  }

  histories(ids: readonly number[]): Promise<Map<number, History>> {
    return readHistories(this.#db, ids);
  }

  feed(): Promise<Feed> {
    return Feed.open(this.#db);
  }

  /** Differs once any of these rows has been written to, or another added. */
  async revisionOf(scope: Scope): Promise<number> {
    const sum = rowsIn(this.#db, scope).select(sql<number | null>`sum(revision + 1)`.as('total'));
    return Number((await sum.executeTakeFirstOrThrow()).total);
  }

  /** Whether a stage has the row, or may be about to take it. */
  async hasWork(id: number): Promise<boolean> {
    const due = this.#db.selectFrom('rows').select('id').where('id', '=', id).where('wake_at', '<=', now());
    return (await due.executeTakeFirst()) !== undefined;
  }

  async awaited(id: number): Promise<Row[]> {
    const links = await this.#db.selectFrom('dependencies').select('waits_for').where('row_id', '=', id).execute();
    return Promise.all(links.map(async (link) => (await this.row(link.waits_for)).row));
  }

  /** The ids of the rows that wait for this one. */
  async awaiting(id: number): Promise<number[]> {
    const links = this.#db.selectFrom('dependencies').select('row_id').where('waits_for', '=', id);
    return (await links.orderBy('row_id').execute()).map((link) => link.row_id);
  }

  /** Has the stages that poll for these rows look now. */
  hasten(ids: readonly number[]): Promise<void> {
    return hastenPolls(this.#db, ids);
  }

  async events(id: number): Promise<RowEvent[]> {
    const events = await this.#db.selectFrom('events').selectAll().where('row_id', '=', id).orderBy('id').execute();
    return events.map(({ at, actor, action, detail }) => ({ at, actor, action, ...JSON.parse(detail) }));
  }

  /** The rows that a person has helped to their status. */
  async steered(scope: Scope): Promise<Set<number>> {
    const histories = await this.histories(await this.ids(scope));
    return new Set([...histories].flatMap(([id, { steered }]) => (steered ? id : [])));
  }

  command(id: number, command: Command, person: string, seen?: Seen): Promise<Row> {
    return steerRow(this.#db, id, { person, action: command, seen }, (row) => commandPatch(row, command, person));
  }

  async set(id: number, cell: string, value: unknown, person: string, seen?: Seen): Promise<Row> {
    checkEdit(cell, value);
    const why = `${cell}=${JSON.stringify(value)}`;
    return steerRow(this.#db, id, { person, action: 'set', why, seen }, (row) => editPatch(row, cell, value, person));
  }

  revert(id: number, why: string, person: string): Promise<Row> {
    return steerRow(this.#db, id, { person, action: 'revert', why }, (row) => revertPatch(row, why));
  }

  async attach(content: string | Uint8Array): Promise<AttachmentId> {
    const bytes = Buffer.from(content);
    const id = createHash('sha256').update(bytes).digest('hex');
    await this.#db
      .insertInto('attachments')
      .values({ id, content: bytes })
      .onConflict((conflict) => conflict.column('id').doNothing())
      .execute();
    return id;
  }

  async attachment(id: AttachmentId): Promise<Uint8Array> {
    const query = this.#db.selectFrom('attachments').select('content').where('id', '=', id);
    return (await query.executeTakeFirstOrThrow(() => new Error(`The board has no attachment ${id}.`))).content;
  }

  async record(migration: string, name: string): Promise<unknown> {
    const query = this.#db.selectFrom('records').select('value').where('migration', '=', migration);
    const record = await query.where('name', '=', name).executeTakeFirst();
    return record && JSON.parse(record.value);
  }

  async setRecord(migration: string, name: string, content: unknown): Promise<void> {
    const value = JSON.stringify(content ?? null);
    await this.tenure.vouch();
    await this.#db
      .insertInto('records')
      .values({ migration, name, value })
      .onConflict((conflict) => conflict.columns(['migration', 'name']).doUpdateSet({ value }))
      .execute();
  }

  /** For a record that several processes add to. */
  changeRecord<Value>(migration: string, name: string, change: (value: Value | undefined) => Value): Promise<void> {
    return commonsOn(this.#db, migration).change(name, change);
  }

  records(migration: string): Pick<StageBoard, 'record' | 'setRecord'> {
    return {
      record: (name) => this.record(migration, name),
      setRecord: (name, value) => this.setRecord(migration, name, value),
    };
  }
}
