import { z } from 'zod';
import type { Grant } from '../model/command.ts';

/** Dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface ModelSpec {
  /** `provider/model`. */
  model: string;
  baseUrl?: string;
  /** The name of the variable that holds the key. */
  keyEnv?: string;
  price?: Price;
  maxOutputTokens?: number;
  requestsPerMinute?: number;
}

export interface CommandSpec extends Grant {
  command: string;
  /** Absolute paths that the sandbox shows, read-only, such as where the program is installed. */
  mounts?: readonly string[];
  /** What one run costs, in dollars. */
  usdPerRun?: number;
}

/** `provider/model`, `claude-code/model`, `command:SHELL`, or one of these with settings. */
export type AgentSpec = string | ModelSpec | CommandSpec;

export const PROVIDERS = ['anthropic', 'openai', 'openai-compatible', 'claude-code'] as const;
export type Provider = (typeof PROVIDERS)[number];

const MODEL = new RegExp(`^(${PROVIDERS.join('|')})/\\S+$`);
const COMMAND = /^command:\s*\S/;
const FORMS = `${PROVIDERS.map((provider) => `${provider}/MODEL`).join(', ')} or command:SHELL`;
const dollars = z.number().min(0);
const variable = z.string().regex(/^[A-Za-z_]\w*$/, "Expected a variable's name");

export const agentSpecSchema = z.union([
  z.string().refine((spec) => MODEL.test(spec) || COMMAND.test(spec), `An agent is ${FORMS}`),
  z.strictObject({
    model: z.string().regex(MODEL, `An agent is ${FORMS}`),
    baseUrl: z.url({ protocol: /^https?$/ }).optional(),
    keyEnv: variable.optional(),
    price: z
      .strictObject({ input: dollars, output: dollars, cacheRead: dollars.optional(), cacheWrite: dollars.optional() })
      .optional(),
    maxOutputTokens: z.int().min(16).optional(),
    requestsPerMinute: z.number().positive().optional(),
  }),
  z.strictObject({
    command: z.string().trim().min(1),
    network: z.boolean().optional(),
    env: z.array(variable).optional(),
    mounts: z.array(z.string().startsWith('/', 'Expected an absolute path')).optional(),
    usdPerRun: dollars.optional(),
  }),
]);

export function settingsOf(spec: AgentSpec): ModelSpec | CommandSpec {
  if (typeof spec !== 'string') return spec;
  return COMMAND.test(spec) ? { command: spec.slice('command:'.length).trim() } : { model: spec };
}
