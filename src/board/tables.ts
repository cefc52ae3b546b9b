import type { Generated, Kysely } from 'kysely';
import type { ROLES } from '../model/roles.ts';
import type { Status } from '../model/row.ts';
import type { Role } from '../model/spend.ts';

/** Times are ISO text and structured values are JSON text, which SQLite and PostgreSQL treat alike. */
export interface Tables {
  meta: { name: string; value: string };
  migrations: { name: string; source: string; hash: string };
  rows: {
    id: Generated<number>;
    migration: string;
    target: string;
    key: string;
    kind: string;
    /** The target on the command line that this row came from, directly or through a stage. */
    origin: string;
    status: Status;
    reason: string | null;
    /** The commit that verdicts are about. */
    subject: string | null;
    priority: number;
    waits: string;
    /** Counts the writes that woke the row. */
    revision: number;
    /** When a stage may next have work here. Null while only an edit or a new run can bring any. */
    wake_at: string | null;
    updated_at: string;
  };
  cells: { row_id: number; name: string; value: string; set_by_person: number; holds_for: string | null };
  dependencies: { row_id: number; waits_for: number };
  events: { id: Generated<number>; row_id: number; at: string; actor: string; action: string; detail: string };
  leases: { name: string; token: string; holder: string; expires_at: string };
  attachments: { id: string; content: Uint8Array };
  /** When each attachment was last attached. A trigger keeps it. */
  attached: { id: string; at: string };
  records: { migration: string; name: string; value: string };
  runs: {
    id: Generated<number>;
    row_id: number;
    migration: string;
    stage: string;
    step: string;
    role: Role;
    agent: string;
    at: string;
    holder: string;
    ms: number;
    /** The time that is reserved for it. */
    held_ms: number;
    /** Null once it has ended. */
    expires_at: string | null;
    outcome: string | null;
  };
  /** Until a call is settled, its figures are those that were reserved. */
  calls: {
    id: Generated<number>;
    run_id: number;
    model: string;
    at: string;
    usd: number;
    assumed: number;
    settled: number;
    input_tokens: number;
    cached_tokens: number;
    output_tokens: number;
  };
  transcripts: { id: Generated<number>; run_id: number; entry: string };
  /** A forgotten fix keeps its record, so that its number never names another. */
  fixes: {
    id: Generated<number>;
    row_id: number;
    signature: string;
    patch: string;
    agent: string;
    at: string;
    uses: number;
    forgotten: number;
  };
  notes: { row_id: number; name: string; value: string };
  tokens: {
    hash: string;
    name: string;
    role: (typeof ROLES)[number];
    owners: string;
    created_at: string;
    expires_at: string | null;
    /** For a sign-in link, the process that it ends with. */
    server: string | null;
  };
  /** What a run asked of workers, for the rows of one origin. The empty origin stands for every other. */
  orders: { migration: string; origin: string; terms: string };
  /** `posts` says, for the terms of each order, whether the worker serves it or why not. */
  workers: {
    id: string;
    name: string;
    version: string;
    slots: number;
    state: 'ready' | 'draining';
    posts: string;
    started_at: string;
    expires_at: string;
  };
  /** A row that a worker lacks the means for. */
  declines: { row_id: number; worker: string; why: string; expires_at: string };
}

export type Engine = 'sqlite' | 'postgres';

export type Database = Kysely<Tables>;

/** The `wake_at` of every row that is due. As they all share it, an index has them in the order of their priority. */
export const AWAKE = new Date(0).toISOString();

export const now = (): string => new Date().toISOString();
