import type { Generated, Kysely } from 'kysely';
import type { Status } from '../model/row.ts';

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
  records: { migration: string; name: string; value: string };
}

export type Database = Kysely<Tables>;

export const now = (): string => new Date().toISOString();
