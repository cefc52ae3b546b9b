import { sql } from 'kysely';
import { matches } from '../model/picks.ts';
import type { Stage } from '../model/stage.ts';
import { Claim } from './claim.ts';
import { reclaimLeases, takeLease } from './leases.ts';
import { isOrderedBy, type Post, stands } from './post.ts';
import { rowsIn, type Scope } from './scope.ts';
import { lockRow, type StoredRow, type Wait } from './stored-row.ts';
import { AWAKE, type Database, now } from './tables.ts';
import { listOf, traitsOf } from './traits.ts';
import { writeRow } from './write-row.ts';

const FIRST_PAGE = 16;
const LATER_PAGE = 500;
const LOCKED_AT_ONCE = 200;
/** Word for word as in the index `rows_turn`, or it would not be used. */
const AWAITS_TURN = sql<boolean>`waits like '%"turn":true%'`;

/** Hands out rows that have work, lowest risk first. Among equals the oldest goes first, so a started row finishes. */
export class Queue {
  readonly #db: Database;
  readonly #scope: Scope;
  readonly #stages: readonly Stage[];
  readonly #origins?: ReadonlySet<string>;
  readonly #post?: Post;

  constructor(db: Database, scope: Scope, stages: readonly Stage[], post?: Post) {
    this.#post = post;
    this.#origins = scope.origins && new Set(scope.origins);
    this.#db = db;
    this.#scope = scope;
    this.#stages = stages;
  }

  /** A new run may have other flags and stages, and the world has moved on, so every row gets another look. */
  async wakeAll({ recheck }: { recheck: boolean }): Promise<void> {
    const rows = rowsIn(this.#db, this.#scope);
    // One that is awake and waits for nothing is as it should be, and a new board has only such rows.
    const resting = sql<boolean>`(wake_at is null or wake_at != ${AWAKE} or waits != '{}' or status = 'review')`;
    await this.#eachLocked(rows.where(resting), async (transaction, stored) => {
      const { status, reason } = stored.row;
      await endWaits(transaction, stored, ({ kind }) => kind === 'rest');
      if (recheck && status === 'review' && reason?.recheck) {
        await writeRow(transaction, stored, { actor: 'run', action: 'recheck', patch: { status: reason.resumeAt } });
      }
    });
    // Until PostgreSQL knows how many rows a run has added or woken, it reads them all for each claim or feed.
    if (traitsOf(this.#db).engine === 'postgres')
      await sql`analyze (skip_locked) "rows", orders, events`.execute(this.#db);
  }

  /** Rows have moved, so it may be the turn of those that waited for them. */
  async wakeTurns(): Promise<void> {
    const waiting = rowsIn(this.#db, { migration: this.#scope.migration }).where(AWAITS_TURN);
    if (!(await waiting.select('id').limit(1).executeTakeFirst())) return;
    await this.#eachLocked(this.#available(this.#scope).where(AWAITS_TURN), (transaction, stored) =>
      endWaits(transaction, stored, ({ turn }) => turn === true),
    );
  }

  async claim(): Promise<Claim | undefined> {
    await reclaimLeases(this.#db);
    await this.#wakeDue();
    const { origins, ...scope } = this.#scope;
    let after: { priority: number; id: number } | undefined;
    for (;;) {
      // Origins are sifted here, as sending tens of thousands with each claim would cost more than the claim.
      const due = await this.#available(scope)
        .select(['id', 'priority', 'origin'])
        .where('wake_at', '<=', AWAKE)
        .where(sql<boolean>`not exists (select 1 from leases where leases.name = 'row:' || "rows".id)`)
        .$if(after !== undefined, (rows) =>
          rows.where(sql<boolean>`(wake_at, priority, id) > (${AWAKE}, ${after?.priority}, ${after?.id})`),
        )
        // With `=` and without this, PostgreSQL may choose an index in which sleeping rows come first.
        .orderBy('wake_at')
        .orderBy('priority')
        .orderBy('id')
        .limit(after ? LATER_PAGE : FIRST_PAGE)
        .execute();
      for (const { id } of due.filter(({ origin }) => this.#covers(origin))) {
        const claim = await this.#db.transaction().execute((transaction) => this.#claimOrSleep(transaction, id));
        if (claim) return claim;
      }
      if (due.length < FIRST_PAGE) return undefined;
      after = due.at(-1);
    }
  }

  /** The earliest time at which a row has work, but for these. It is in the past while a row is leased. */
  async nextWake({ except = [], after }: { except?: readonly number[]; after?: Date } = {}): Promise<Date | undefined> {
    const firstIn = (scope: Scope): Promise<{ origin: string; wake_at: string | null } | undefined> =>
      this.#available(scope)
        .select(['origin', 'wake_at'])
        .where('wake_at', '>', after?.toISOString() ?? '')
        .$if(except.length > 0, (rows) => rows.where('id', 'not in', listOf(this.#db, except)))
        .orderBy('wake_at')
        .limit(1)
        .executeTakeFirst();
    // The origins are sent only when the migration's first row is not among them.
    const first = await firstIn({ ...this.#scope, origins: undefined });
    const own = !first || this.#covers(first.origin) ? first : await firstIn(this.#scope);
    return own?.wake_at ? new Date(own.wake_at) : undefined;
  }

  #covers(origin: string): boolean {
    return this.#scope.ids !== undefined || (this.#origins?.has(origin) ?? true);
  }

  /** Rows whose time has come join those that are awake, so that no claim reads past sleeping rows or sorts due ones. */
  async #wakeDue(): Promise<void> {
    const isDue = sql<boolean>`wake_at > ${AWAKE} and wake_at <= ${now()}`;
    const due = rowsIn(this.#db, { migration: this.#scope.migration }).select('id').where(isDue);
    if (!(await due.orderBy('wake_at').limit(1).executeTakeFirst())) return;
    const free = traitsOf(this.#db).engine === 'postgres' ? due.forNoKeyUpdate().skipLocked() : due;
    await this.#db.updateTable('rows').set({ wake_at: AWAKE }).where('id', 'in', free).execute();
  }

  /** In batches, so that no worker waits long for a row's lock. */
  async #eachLocked(
    rows: ReturnType<typeof rowsIn>,
    work: (transaction: Database, stored: StoredRow) => Promise<void>,
  ): Promise<void> {
    const ids = await rows.select('id').orderBy('id').execute();
    for (let start = 0; start < ids.length; start += LOCKED_AT_ONCE) {
      await this.#db.transaction().execute(async (transaction) => {
        for (const { id } of ids.slice(start, start + LOCKED_AT_ONCE))
          await work(transaction, await lockRow(transaction, id));
      });
    }
  }

  #available(scope: Scope): ReturnType<typeof rowsIn> {
    const rows = rowsIn(this.#db, scope);
    if (!this.#post) return rows;
    return rows
      .where(isOrderedBy(this.#post))
      .where(sql<boolean>`not exists (select 1 from leases where leases.name = 'reserved:' || "rows".id)`)
      .where(
        sql<boolean>`not exists (select 1 from declines where row_id = "rows".id and worker = ${this.#post.worker})`,
      );
  }

  async #claimOrSleep(transaction: Database, id: number): Promise<Claim | undefined> {
    if (traitsOf(transaction).engine === 'postgres') {
      // Workers that ask at once would otherwise queue up behind one row.
      const free = transaction.selectFrom('rows').select('id').where('id', '=', id).forNoKeyUpdate().skipLocked();
      if (!(await free.executeTakeFirst())) return undefined;
    }
    const stored = await lockRow(transaction, id);
    // It has just gone to another loop, which must still find it awake.
    if (this.#scope.statuses?.includes(stored.row.status) === false) return undefined;
    if (this.#post && !(await stands(transaction, this.#post, id))) return undefined;
    const starts = this.#startTimes(stored);
    const ready = starts.find(({ at }) => at <= now());
    if (ready) {
      const lease = await takeLease(transaction, `row:${id}`);
      return lease && new Claim(this.#db, stored, ready.stage, lease, this.#post);
    }
    const [earliest = null] = starts.map(({ at }) => at).sort();
    await transaction.updateTable('rows').set({ wake_at: earliest }).where('id', '=', id).execute();
    return undefined;
  }

  /** When each stage that picks the row may start. One that failed holds back those after it, which may rely on it. */
  #startTimes({ row, waits }: StoredRow): { stage: Stage; at: string }[] {
    const picking = this.#stages.filter((stage) => matches(stage.picks, row));
    const failed = picking.findIndex((stage) => waits[stage.name]?.kind === 'backoff');
    return picking.slice(0, failed < 0 ? undefined : failed + 1).flatMap((stage) => {
      const until = waits[stage.name]?.until;
      return until === null ? [] : [{ stage, at: until ?? '' }];
    });
  }
}

/** A merged row's probes keep their pace, as readings in quick succession would make a blip an anomaly. */
export async function hastenPolls(db: Database, ids: readonly number[]): Promise<void> {
  for (const id of ids) {
    await db.transaction().execute(async (transaction) => {
      const stored = await lockRow(transaction, id);
      if (stored.row.status === 'merged') return;
      await endWaits(transaction, stored, ({ kind, until }) => kind === 'rest' && until !== null);
      // A stage that is looking at this moment may have missed the news, and must not rest after it.
      await transaction.updateTable('rows').set({ revision: sql`revision + 1` }).where('id', '=', id).execute();
    });
  }
}

async function endWaits(transaction: Database, stored: StoredRow, ends: (wait: Wait) => boolean): Promise<void> {
  const waits = JSON.stringify(Object.fromEntries(Object.entries(stored.waits).filter(([, wait]) => !ends(wait))));
  await transaction.updateTable('rows').set({ waits, wake_at: AWAKE }).where('id', '=', stored.row.id).execute();
  if (waits !== JSON.stringify(stored.waits)) await traitsOf(transaction).ring?.(transaction, stored.row.id);
}
