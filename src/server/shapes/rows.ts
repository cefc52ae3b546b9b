import { z } from '@hono/zod-openapi';
import { COMMANDS } from '../../board/steering.ts';
import { SORT_KEYS } from '../catalogue/query.ts';
import { anyJson, count, problem, rowId, status, time } from './common.ts';

const MAX_PAGE = 500;
const MAX_BULK = 1000;

const command = z.enum(COMMANDS).openapi('Command');
const version = z
  .string()
  .max(64)
  .describe("Differs once the row's status, reason or commit does. Send back the one that you decided on.");

export const rowSummary = z
  .object({
    id: rowId,
    version,
    migration: z.string(),
    target: z.string().describe('An absolute path or a URL.'),
    name: z.string().describe('The repository, for short.'),
    key: z.string().describe('Tells apart several rows of one target.'),
    title: z.string().nullable().describe('What a plan calls the row.'),
    kind: z.string(),
    status,
    reason: z.union([problem, z.null()]),
    cause: z.string().nullable().describe('The same for stuck rows that fail alike.'),
    waits: z.array(z.object({ stage: z.string(), why: z.string() })).describe('What stages are waiting for.'),
    risk: z.int().min(1).max(5).nullable(),
    owners: z.array(z.string()),
    branch: z.string().nullable(),
    pullRequest: z.object({ number: z.int(), url: z.string() }).nullable(),
    costUsd: z.number(),
    cells: z.record(z.string(), anyJson).describe("The cells that people may set. Lists leave out stages' large ones."),
    commands: z.array(command).describe('Those that the row would take now.'),
    changedAt: time,
  })
  .openapi('Row');

export const rowPage = z
  .object({ total: count, rows: z.array(rowSummary), asOf: count.describe('The moment that the page shows.') })
  .openapi('RowPage');

const seenRow = z.strictObject({ id: rowId, version }).openapi('SeenRow');
export const seenRows = z.object({ rows: z.array(seenRow) });

/** Given once for each value, as in `status=review&status=stuck`. */
const several = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((given) => (given === undefined ? given : [given].flat()), z.array(item).max(50).optional());
/** An empty value would be read as 0. */
const whole = (min: number, max: number) =>
  z.preprocess((given) => (given === '' ? Number.NaN : given), z.coerce.number().int().min(min).max(max));

export const rowFilter = z.strictObject({
  migration: z.string().max(100).optional(),
  status: several(status),
  risk: several(whole(0, 5)).describe('0 stands for unscored.'),
  owner: several(z.string().min(1).max(200)),
  mine: z.enum(['true', 'false']).optional().describe("Rows that the token's name, or one of its owners, owns."),
  cause: z.string().min(1).max(2000).optional(),
  search: z.string().max(200).optional().describe('Words that must all occur. `#7` is row 7.'),
  sort: z.enum(SORT_KEYS).default('id'),
  order: z.enum(['asc', 'desc']).default('asc'),
});

export const pageQuery = rowFilter.extend({
  offset: whole(0, 2 ** 31).default(0),
  limit: whole(1, MAX_PAGE).default(100),
});

export const versionQuery = rowFilter.extend({
  asOf: whole(0, Number.MAX_SAFE_INTEGER).optional().describe("A page's. Rows that have changed since are left out."),
});

export const cellEdit = z
  .strictObject({
    value: anyJson.describe('Any JSON value. `null` hands the cell back to the stages.'),
    previous: anyJson.describe('The value that you saw, or `null` for an empty cell.'),
    version: version.optional().describe('Needed for `risk` and `status`, which are about one commit.'),
  })
  .openapi('CellEdit', { required: ['value', 'previous'] });

export const staleEdit = z.object({ error: problem, current: anyJson, row: rowSummary }).openapi('StaleEdit');

export const commandRequest = z.strictObject({ command, rows: z.array(seenRow).max(MAX_BULK) });

export const commandResults = z
  .object({ results: z.array(z.object({ id: rowId, status: status.optional(), error: problem.optional() })) })
  .openapi('CommandResults');

export type Command = z.infer<typeof command>;
export type RowSummary = z.infer<typeof rowSummary>;
export type RowPage = z.infer<typeof rowPage>;
export type RowFilter = z.infer<typeof rowFilter>;
export type SeenRow = z.infer<typeof seenRow>;
export type StaleEdit = z.infer<typeof staleEdit>;
export type CommandResults = z.infer<typeof commandResults>;
