import { z } from '@hono/zod-openapi';
import { anyJson, count, time } from './common.ts';
import { rowSummary } from './rows.ts';

const text = z.string();
const texts = z.array(text);

const gateRun = z
  .object({
    command: text,
    result: z.enum(['passed', 'failed', 'flaky']),
    exitCode: z.int(),
    endedBy: text.optional().describe('The limit that ended it.'),
    durationMs: z.number(),
    tests: z.object({ passed: count, failed: count, skipped: count }),
    log: text.describe('For `/api/rows/{id}/logs/{log}`.'),
  })
  .openapi('GateRun');

const gate = z
  .object({
    name: text,
    verdict: text.optional().describe('Such as `passes` or `regressed`. Absent while there is only a baseline.'),
    cause: text.optional(),
    before: gateRun.optional(),
    after: gateRun.optional(),
    counts: z.record(text, count).describe('Tests by class.'),
    tests: z.array(z.object({ id: text, class: text, message: text.optional() })),
    failingLines: texts,
  })
  .openapi('Gate');

const toolchain = z.object({ name: text, node: text, packageManager: text }).nullable();
const repair = z.object({ skill: text, summary: text, kept: z.boolean(), result: text });

const event = z
  .object({
    ...{ at: time, actor: text.describe('A stage, `run`, or `person:NAME`.'), action: text },
    ...{ from: text.optional(), to: text.optional(), cells: texts.optional(), why: text.optional() },
  })
  .openapi('Event');

const agentRun = z
  .object({
    ...{ id: z.int(), at: time, agent: text, role: text, step: text, ms: z.number(), outcome: text.nullable() },
    ...{ calls: count, tokens: count, usd: z.number() },
    assumed: z.boolean().describe('A price or a usage was not known, so `usd` is the most that it can have cost.'),
  })
  .openapi('AgentRun');

export const rowDetail = rowSummary
  .extend({
    ticket: z.object({ identifier: text, title: text, description: text, url: text }).nullable(),
    base: z.object({ branch: text, commit: text }).nullable(),
    change: z
      .object({
        head: text,
        files: z.array(z.object({ path: text, added: count, removed: count })),
        repairs: z.array(repair),
      })
      .nullable(),
    toolchains: z.object({ before: toolchain, after: toolchain }),
    eyesight: text.nullable().describe('Whether the tests could have seen a break.'),
    gates: z.array(gate),
    checks: z
      .object({
        ...{ state: z.enum(['green', 'red']), flaky: z.boolean(), summary: text, gates: z.array(gate) },
        jobs: z.array(z.object({ name: text, state: text, url: text.optional() })),
      })
      .nullable(),
    riskReasons: z.array(z.object({ code: text, level: z.int(), message: text })),
    findings: texts,
    likelyCauses: z.array(z.object({ skill: text, description: text, guidance: text, places: texts })),
    readings: z.array(z.object({ name: text, state: text, detail: text })).describe('Of the probes after the merge.'),
    answers: z.record(text, anyJson).describe('Of `ask` steps.'),
    waitsFor: z.array(rowSummary).describe('The first 200.'),
    unblocks: z.array(rowSummary).describe('The first 200.'),
    runs: z.array(agentRun),
    events: z.array(event).describe('The latest 500, oldest first.'),
  })
  .openapi('RowDetail');

export const excerpt = z
  .object({ text, omittedBytes: count.describe('Left off the end of a diff, or the start of a log.') })
  .openapi('Excerpt');

export const diff = excerpt.extend({ head: text }).openapi('Diff');

export const transcript = z
  .object({
    entries: z.array(
      z.object({
        ...{ type: z.enum(['prompt', 'reply', 'error', 'diff', 'tool', 'removed']), text },
        ...{ name: text.optional(), input: text.optional(), failed: z.boolean().optional() },
      }),
    ),
  })
  .openapi('Transcript');

export type RowDetail = z.infer<typeof rowDetail>;
export type Gate = z.infer<typeof gate>;
export type GateRun = z.infer<typeof gateRun>;
export type AgentRun = z.infer<typeof agentRun>;
export type RowEvent = z.infer<typeof event>;
export type Excerpt = z.infer<typeof excerpt>;
export type Diff = z.infer<typeof diff>;
export type Transcript = z.infer<typeof transcript>;
