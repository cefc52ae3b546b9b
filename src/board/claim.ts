import { isDeepStrictEqual } from 'node:util';
import { DroverError } from '../model/errors.ts';
import { matches } from '../model/picks.ts';
import { IDENTITY_FIELDS, type Patch, type Row, STATUSES } from '../model/row.ts';
import type { Stage } from '../model/stage.ts';
import { type Lease, namedLease, reclaimLeases, releaseLease, renewLease, takeLease } from './leases.ts';
import { type Post, stands } from './post.ts';
import { lockRow, readRow, type StoredRow, type Wait } from './stored-row.ts';
import type { Database } from './tables.ts';
import { appendEvent, writeRow } from './write-row.ts';

const MAX_CELL_BYTES = 4 * 1024 * 1024;

/** The lease was lost, the row started again, or somebody changed a cell by which the stage picked it. */
export class WriteRefused extends Error {}

export interface Conclusion {
  action: string;
  patch: Patch;
  /** Recorded only if the stage still picks the row afterwards. */
  wait?: Wait;
}

/** One stage's hold on one row. */
export class Claim {
  stored: StoredRow;
  readonly stage: Stage;
  readonly #db: Database;
  readonly #leases: Lease[];
  readonly #post?: Post;
  /** Somebody else has written to the row since it was claimed. */
  #woken = false;
  #previous: Promise<unknown> = Promise.resolve();

  /** With a `post`, it holds only while that order stands for the row. */
  constructor(db: Database, stored: StoredRow, stage: Stage, lease: Lease, post?: Post) {
    this.#post = post;
    this.#db = db;
    this.stored = stored;
    this.stage = stage;
    this.#leases = [lease];
  }

  get row(): Row {
    return this.stored.row;
  }

  async lease(name: string): Promise<boolean> {
    const qualified = namedLease(name);
    if (this.#leases.some((held) => held.name === qualified)) return true;
    await reclaimLeases(this.#db);
    const lease = await takeLease(this.#db, qualified);
    if (lease) this.#leases.push(lease);
    return lease !== undefined;
  }

  /** Renews the leases, and throws `WriteRefused` when going on would be wasted work. */
  renew(): Promise<void> {
    return this.#inTurn(async () => this.#confirm(this.#db, await readRow(this.#db, this.row.id)));
  }

  /** Throws `WriteRefused` once a lease or the order is lost. For just before an effect that the board cannot refuse. */
  vouch(): Promise<void> {
    return this.#inTurn(() => this.#keepLeases(this.#db));
  }

  /** Throws unless the stage declared these cells, and they can be stored. */
  check(patch: Patch): void {
    const { name, writes } = this.stage;
    const refuse = (problem: string): never => {
      throw new DroverError(
        'bad-write',
        `The stage "${name}" ${problem}.`,
        'Correct the stage, then: drover retry {row}',
      );
    };
    for (const [cell, value] of Object.entries(patch)) {
      const declared = writes.includes(cell === 'reason' ? 'status' : cell) && !IDENTITY_FIELDS.includes(cell);
      if (!declared) refuse(`wrote "${cell}", which is not among its writes`);
      if (JSON.stringify(value ?? null).length > MAX_CELL_BYTES)
        refuse(`wrote over 4 MB to "${cell}"; attach it instead`);
    }
    if (patch.status !== undefined && !STATUSES.includes(patch.status)) refuse(`wrote the status "${patch.status}"`);
    if (patch.risk != null && ![1, 2, 3, 4, 5].includes(patch.risk)) refuse(`wrote the risk ${patch.risk}`);
  }

  write(conclusion: Conclusion): Promise<void> {
    return this.#inTurn(() => this.#write(conclusion));
  }

  async release(): Promise<void> {
    for (const lease of this.#leases) await releaseLease(this.#db, lease);
  }

  /** A renewal that overlapped a write would take that write for somebody else's. */
  #inTurn(task: () => Promise<void>): Promise<void> {
    const result = this.#previous.then(task);
    this.#previous = result.catch(() => {});
    return result;
  }

  async #write({ action, patch, wait }: Conclusion): Promise<void> {
    const { name, picks, requiredForMerge } = this.stage;
    this.stored = await this.#db.transaction().execute(async (transaction) => {
      let stored = await lockRow(transaction, this.row.id);
      await this.#confirm(transaction, stored);
      this.#woken ||= stored.revision !== this.stored.revision;
      if (Object.keys(patch).length > 0) {
        const write = { actor: name, action, patch, verdicts: requiredForMerge, why: wait?.why };
        stored = await writeRow(transaction, stored, write);
      } else if (wait?.why && wait.why !== stored.waits[name]?.why) {
        await appendEvent(transaction, stored.row.id, name, action, { why: wait.why });
      }
      // What woke the row while the stage ran may be the very thing that the stage would now wait for.
      if (!wait || !matches(picks, stored.row) || (this.#woken && wait.kind !== 'backoff')) return stored;
      const waits = { ...stored.waits, [name]: wait };
      await transaction
        .updateTable('rows')
        .set({ waits: JSON.stringify(waits) })
        .where('id', '=', stored.row.id)
        .execute();
      return { ...stored, waits };
    });
  }

  async #keepLeases(db: Database): Promise<void> {
    for (const lease of this.#leases) {
      if (!(await renewLease(db, lease))) throw new WriteRefused(`The lease ${lease.name} was lost.`);
    }
    if (this.#post && !(await stands(db, this.#post, this.row.id)))
      throw new WriteRefused('A later run has other terms.');
  }

  async #confirm(db: Database, current: StoredRow): Promise<void> {
    await this.#keepLeases(db);
    // A retry of a queued row leaves its status as it is, and shows only in the base and change that it clears.
    const changed = [...Object.keys(this.stage.picks), 'base', 'change'].find(
      (cell) => !isDeepStrictEqual(current.row[cell], this.row[cell]),
    );
    if (changed) throw new WriteRefused(`The row's ${changed} changed while ${this.stage.name} ran.`);
  }
}
