import type { History } from '../../board/read-rows.ts';
import { versionOf } from '../../board/seen.ts';
import { OWN_CELLS } from '../../board/steering.ts';
import type { StoredRow } from '../../board/stored-row.ts';
import { isTicketCell } from '../../integrations/linear/ticket.ts';
import type { Secrets } from '../../integrations/secrets.ts';
import { PLANS_CELL } from '../../model/plan.ts';
import { IDENTITY_FIELDS, neededNobody, ownersOf, type Row, repositoryName, type Status } from '../../model/row.ts';
import { signatureOfRow } from '../../repair/signature.ts';

/** What it takes to find, order and count a row. It never changes: a changed row gets a new one. */
export interface Entry {
  id: number;
  migration: string;
  status: Status;
  version: string;
  /** In lower case, like `owners` and `text`. */
  name: string;
  owners: string[];
  /** 0 while it is unscored. */
  risk: number;
  /** Whole numbers can be added and taken away again without drift. */
  microUsd: number;
  code: string;
  /** The same for stuck rows that fail alike, and empty for any other. */
  cause: string;
  cells: string[];
  unaided: boolean;
  addedAt: number;
  movedAt: number;
  changedAt: number;
  text: string;
  /** The catalogue's moment when it was read. */
  since: number;
}

const BUILT_IN = new Set([...OWN_CELLS, ...IDENTITY_FIELDS, 'status']);
const SEARCHED_LENGTH = 300;

/** The cells that people may set: `risk`, `owners`, and those of added stages and of people. */
export function openCellsOf(row: Row): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(row).filter(
      ([name]) => !BUILT_IN.has(name) && !name.startsWith(PLANS_CELL) && !isTicketCell(row, name),
    ),
  );
}

/** CODEOWNERS writes `@acme/payments`, and people leave out the `@`. */
export const ownerKey = (owner: string): string => owner.trim().replace(/^@/, '').toLowerCase();

export function causeOf(row: Row): string {
  return row.reason?.signature ? `${row.reason.code}: ${signatureOfRow(row)}` : (signatureOfRow(row) ?? '');
}

export function entryOf(stored: StoredRow, history: History, { mask }: Pick<Secrets, 'mask'>): Omit<Entry, 'since'> {
  const { row } = stored;
  const { id, migration, target, key, status, reason } = row;
  const cells = openCellsOf(row);
  const written = Object.entries(cells).flatMap(([name, value]) =>
    typeof value === 'string' || (typeof value === 'number' && name !== 'risk') ? String(value) : [],
  );
  const searched = [target, key, status, reason?.code, reason && mask(reason.message), ...ownersOf(row), ...written];
  return {
    id,
    migration,
    status,
    version: versionOf(stored),
    name: repositoryName(target).toLowerCase(),
    owners: [...new Set(ownersOf(row).map(ownerKey))],
    risk: row.risk ?? 0,
    microUsd: Math.round((row.costUsd ?? 0) * 1e6),
    code: reason?.code ?? '',
    cause: status === 'stuck' ? mask(causeOf(row)) : '',
    cells: Object.keys(cells),
    unaided: neededNobody(status, history.steered),
    addedAt: Date.parse(history.addedAt),
    movedAt: Date.parse(history.movedAt),
    changedAt: Date.parse(history.changedAt),
    text: searched
      .map((part) => part?.slice(0, SEARCHED_LENGTH))
      .join('\n')
      .toLowerCase(),
  };
}
