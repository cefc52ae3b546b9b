import { z } from '@hono/zod-openapi';
import { count, time } from './common.ts';

const worker = z
  .object({
    name: z.string(),
    version: z.string().describe('Of Drover.'),
    state: z.enum(['ready', 'draining']),
    slots: count.describe('How many rows it takes at a time.'),
    startedAt: time,
    rows: z.array(z.int()).describe('The ids of those that it holds.'),
    migrations: z.array(
      z.object({ migration: z.string(), refusal: z.string().optional().describe('Why it does not serve it.') }),
    ),
  })
  .openapi('Worker');

export const workforce = z
  .object({
    shared: z.boolean().describe('The board is on PostgreSQL, and so can have workers.'),
    workers: z.array(worker).describe('All that live, the oldest first.'),
    declined: z.array(z.object({ row: z.int(), why: z.string() })).describe('The first 20 rows that no worker takes.'),
    declinedCount: count,
  })
  .openapi('Workforce');

export type Worker = z.infer<typeof worker>;
export type Workforce = z.infer<typeof workforce>;
