import { z } from 'zod';
import { MERGE_METHODS, type MergeMethod } from '../forges/forge.ts';
import { type NotifySettings, notifySchema } from '../integrations/chat/settings.ts';
import { type McpServer, mcpServerSchema } from '../integrations/mcp/server.ts';
import { type MondaySettings, mondaySchema } from '../integrations/monday/settings.ts';
import { type Probe, probeSchema } from '../integrations/probes/probe.ts';
import type { Risk } from '../model/finding.ts';
import { type Calendar, calendarFields } from './calendar.ts';
import { text } from './options.ts';

/** How a migration's changes find their way into an organisation's repositories. */
export interface Habits {
  pullRequest?: PullRequestSettings;
  ci?: CiSettings;
  merge?: MergeSettings;
  /** Owners by a glob of repositories' names. They come before CODEOWNERS and `catalog-info.yaml`. */
  owners?: Readonly<Record<string, string | readonly string[]>>;
  notify?: NotifySettings;
  /** A monday.com board that shows the rows, and from which people steer them. */
  monday?: MondaySettings;
  rollout?: Rollout;
  watch?: WatchSettings;
}

export interface PullRequestSettings {
  /** A draft never merges. With `until-green`, Drover marks it ready once CI is green. */
  draft?: boolean | 'until-green';
  labels?: readonly string[];
  /** Logins, or `org/team`. */
  reviewers?: readonly string[];
  /** Signs commits with the key and identity of the user's git configuration. */
  sign?: boolean;
}

export interface CiSettings {
  /** Globs of checks that say nothing about a change. A required check always counts. */
  ignore?: readonly string[];
  /** Repairs of a red CI for one row. 0 hands it over at once. */
  maxAttempts?: number;
  /** `false` never runs CI a second time, and has Drover's own gates give the second green. */
  rerun?: boolean;
  /** This label on any open pull request asks for a repair of its CI. */
  label?: string;
  /** How long the checks must stay as they are before they count as all there are. */
  settleSeconds?: number;
  /** How long to wait for a check that is expected, and has not appeared. */
  patienceMinutes?: number;
  /** How long to wait for a check that is running. */
  timeoutMinutes?: number;
}

export interface MergeSettings {
  /** Merge what policy allows. Off by default. */
  auto?: boolean;
  /** The highest risk that merges by itself. 2 by default. */
  maxRisk?: Risk;
  /** On a forge. By default the first of squash, merge and rebase that the repository allows. */
  method?: MergeMethod;
  /** Who must have read the whole diff: a person, or a model. */
  review?: 'always' | 'judge';
  /** A row with no owner never merges by itself. */
  requireOwner?: boolean;
}

export interface Rollout extends Calendar {
  /** `true` makes a wave of each level of risk. Sizes cut the rows, lowest risk first, and the rest form a last wave. */
  waves?: boolean | readonly number[];
  /** The most pull requests that are open at a time. */
  maxOpen?: number;
  maxMergesPerHour?: number;
  /** The migration pauses when there are more than this. A failure is a stuck row. */
  breaker?: { maxFailures?: number; maxFailureRate?: number; maxReverts?: number };
  /** Says what it would merge, and merges nothing. */
  shadow?: boolean;
}

export interface WatchSettings {
  /** How long to watch after a merge. */
  minutes: number;
  everySeconds?: number;
  probes?: readonly Probe[];
  /** `false` leaves the default branch's CI out. */
  ci?: boolean;
  /** How many readings of one probe in a row make an anomaly. */
  failures?: number;
  /** What follows an anomaly: a revert that waits for a person, one that merges when green, or none. */
  revert?: 'open' | 'merge' | false;
  /** An agent looks into an anomaly with the tools of these MCP servers. */
  investigate?: { servers: Readonly<Record<string, McpServer>>; prompt?: string };
}

const MAX_CI_ATTEMPTS = 3;

export function ciSettingsOf({ ci = {} }: Habits): Required<Omit<CiSettings, 'label'>> {
  const { ignore = [], rerun = true, maxAttempts = MAX_CI_ATTEMPTS } = ci;
  const { settleSeconds = 30, patienceMinutes = 10, timeoutMinutes = 360 } = ci;
  return { ignore, rerun, maxAttempts, settleSeconds, patienceMinutes, timeoutMinutes };
}

const WEEK_MINUTES = 7 * 24 * 60;
const flag = z.boolean().optional();
const count = z.int().min(0).optional();
const cap = z.int().min(1).optional();
const minutes = z.number().min(0).max(WEEK_MINUTES);

const labelSchema = text.max(50).regex(/^[^,\p{Cc}]+$/u, 'A label holds no comma');
const reviewer = z.string().regex(/^[\w.-]+(\/[\w.-]+)*$/, 'Expected a login or "org/team", with no @');

export const habitFields = {
  pullRequest: z
    .strictObject({
      draft: z.union([z.boolean(), z.literal('until-green')], "Expected true, false or 'until-green'").optional(),
      labels: z.array(labelSchema).max(20).optional(),
      reviewers: z.array(reviewer).max(15).optional(),
      sign: flag,
    })
    .optional(),
  ci: z
    .strictObject({
      ignore: z.array(text).optional(),
      maxAttempts: z.int().min(0).max(MAX_CI_ATTEMPTS).optional(),
      rerun: flag,
      label: labelSchema.optional(),
      settleSeconds: z.number().min(0).max(3600).optional(),
      patienceMinutes: minutes.optional(),
      timeoutMinutes: minutes.optional(),
    })
    .optional(),
  merge: z
    .strictObject({
      auto: flag,
      maxRisk: z.int().min(1).max(5).optional(),
      method: z.enum(MERGE_METHODS).optional(),
      review: z.enum(['always', 'judge']).optional(),
      requireOwner: flag,
    })
    .optional(),
  owners: z.record(text, z.union([text, z.array(text).min(1)], 'Expected an owner, or a list of them')).optional(),
  notify: notifySchema.optional(),
  monday: mondaySchema.optional(),
  rollout: z
    .strictObject({
      ...calendarFields,
      waves: z
        .union([z.boolean(), z.array(z.int().min(1)).min(1).max(100)], 'Expected true, or sizes such as [5, 25]')
        .optional(),
      maxOpen: cap,
      maxMergesPerHour: cap,
      breaker: z
        .strictObject({ maxFailures: count, maxFailureRate: z.number().min(0).max(1).optional(), maxReverts: count })
        .optional(),
      shadow: flag,
    })
    .optional(),
  watch: z
    .strictObject({
      minutes: minutes.positive(),
      everySeconds: z.number().min(0.1).max(3600).optional(),
      probes: z.array(probeSchema).max(20).optional(),
      ci: flag,
      failures: cap,
      revert: z.union([z.enum(['open', 'merge']), z.literal(false)], "Expected 'open', 'merge' or false").optional(),
      investigate: z.strictObject({ servers: z.record(text, mcpServerSchema), prompt: text.optional() }).optional(),
    })
    .refine(({ ci, probes = [] }) => ci !== false || probes.length > 0, 'With `ci: false`, it needs a probe')
    .optional(),
};
