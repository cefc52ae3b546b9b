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
    owners: z.array(z.string()).describe('The 200 with the most rows.'),
    cells: z.array(z.string()).describe('The 200 commonest cells that people may set.'),
  })
  .openapi('Overview');

export type Migration = z.infer<typeof migration>;
export type Overview = z.infer<typeof overview>;
