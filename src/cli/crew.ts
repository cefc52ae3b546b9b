import { createHash } from 'node:crypto';
import { openAgents } from '../agents/index.ts';
import { type AgentSpec, agentSpecSchema, type Price, settingsOf } from '../agents/spec.ts';
import { CHAT_SECRETS } from '../integrations/chat/index.ts';
import { RowSpans } from '../integrations/row-spans.ts';
import { secretsIn } from '../integrations/secrets.ts';
import { openTracer } from '../integrations/tracing.ts';
import { MAX_AGENTS, type Migration, partNeedingAgent } from '../migration/definition.ts';
import { grantsOf } from '../migration/gates.ts';
import { DroverError } from '../model/errors.ts';
import type { Crew } from '../stages/services.ts';

export interface CrewFlags {
  agent?: string[];
  price?: Price;
  maxUsd?: number;
  maxRowUsd?: number;
}

const DEFAULT_ROW_USD = 10;

/** The agents of a run, with their caps and their tracing. Flags win over the migration. */
export async function openCrew(
  { migration, dir }: { migration: Migration; dir: string },
  flags: CrewFlags,
  warn: (text: string) => void,
): Promise<Crew & { spans: RowSpans }> {
  const { agents: own = [], judge: named, perRow, maxUsd, maxTokens, maxTurns, maxMinutes } = migration.repair ?? {};
  const specs = flags.agent ? specsIn(flags.agent) : own;
  const needy = partNeedingAgent(migration);
  if (specs.length === 0 && needy && (!named || migration.steps.some(({ needsAgent }) => needsAgent))) {
    throw new DroverError('no-agent', `${needy} needs an agent.`, 'Give one with --agent, or in repair.agents.');
  }
  const all = [...specs, ...(named ? [named] : [])];
  const { env } = process;
  const opened = await openAgents(all, { env, dir, warn, price: flags.price });
  const agents = opened.slice(0, specs.length);
  const strongestModel = agents.findLast(({ kind }) => kind !== 'command');
  const secrets = secretsIn(env, secretNamesOf(migration, all));
  return {
    ...{ agents, secrets, price: flags.price, spans: new RowSpans(await openTracer({ env, secrets, warn })) },
    id: createHash('sha256').update(JSON.stringify(all)).digest('hex'),
    judge: named === false ? undefined : named ? opened.at(-1) : strongestModel,
    caps: {
      row: { ...perRow, maxUsd: flags.maxRowUsd ?? perRow?.maxUsd ?? DEFAULT_ROW_USD },
      migration: { maxUsd: flags.maxUsd ?? maxUsd, maxTokens, maxTurns, maxMinutes },
    },
  };
}

/** The variables that hold a key or are granted, and so are secret whatever they are called. */
export function secretNamesOf(migration: Migration, agents = migration.repair?.agents ?? []): string[] {
  const grants = [...agents.map(settingsOf), ...grantsOf(migration.gates)];
  return [...CHAT_SECRETS, ...grants.flatMap((grant) => ('model' in grant ? (grant.keyEnv ?? []) : (grant.env ?? [])))];
}

function specsIn(given: readonly string[]): readonly AgentSpec[] {
  if (given.length > MAX_AGENTS) throw new DroverError('usage', `A run takes up to ${MAX_AGENTS} agents.`);
  for (const spec of given) {
    const { error } = agentSpecSchema.safeParse(spec);
    if (error) throw new DroverError('usage', `"${spec}" is no agent.`, `${error.issues[0]?.message}.`);
  }
  return given;
}
