import { z } from '@hono/zod-openapi';
import { count, status, time } from './common.ts';
import { rowSummary } from './rows.ts';

const totals = {
  total: count,
  statuses: z.record(status, count),
  spentUsd: z.number(),
  budgetUsd: z.number().nullable().describe('The cap of the latest run.'),
};

export const migration = z
  .object({
    name: z.string(),
    ...totals,
    running: z.boolean().describe('Some process is moving its rows.'),
    paused: z.object({ why: z.string(), at: time }).nullable(),
    pauses: z.array(z.object({ at: time, person: z.string(), action: z.enum(['pause', 'resume']) })),
  })
  .openapi('Migration');

const plan = z
  .object({
    migration: z.string(),
    name: z.string().describe('The repository, for short.'),
    moved: count,
    layers: z
      .array(z.object({ moving: count, ready: count, held: count.describe('They wait for a person.') }))
      .describe('The files that are left. Those of a layer import only those of earlier ones.'),
    blockers: z
      .array(z.object({ what: z.string(), owners: z.array(z.string()), frees: count, row: z.int().nullable() }))
      .describe('The first 50. `frees` counts files, once the blockers before it are dealt with.'),
    blockerCount: count,
    warning: z.string().nullable().describe('Set while the free rows are running out.'),
  })
  .openapi('Plan');

export const overview = z
  .object({
    ...totals,
    finished: count.describe('Merged, reverted, skipped, closed or done.'),
    unaided: count.describe('Merged, done or skipped, and never steered by a person.'),
    risks: z.array(count).length(6).describe('Rows by risk, with the unscored first.'),
    burnUp: z.array(z.object({ at: time, total: count, finished: count })),
    forecast: z.object({ at: time, rowsPerDay: z.number() }).nullable(),
    causes: z
      .array(z.object({ cause: z.string(), count, examples: z.array(rowSummary) }))
      .describe('Of stuck rows: the 20 largest groups.'),
    plans: z.array(plan).describe('Of migrations that move files in the order of their imports.'),
    owners: z.array(z.string()).describe('The 200 with the most rows.'),
    cells: z.array(z.string()).describe('The 200 commonest cells that people may set.'),
  })
  .openapi('Overview');

export type Migration = z.infer<typeof migration>;
export type Plan = z.infer<typeof plan>;
export type Overview = z.infer<typeof overview>;
