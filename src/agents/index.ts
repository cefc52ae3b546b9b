import type { Agent } from './agent.ts';
import { endpointOf } from './metered/endpoint.ts';
import type { Model } from './metered/model.ts';
import { Pace } from './metered/pace.ts';
import { type AgentSpec, type ModelSpec, type Price, type Provider, settingsOf } from './spec.ts';

interface AgentOptions {
  /** The only source of keys and addresses. */
  env: NodeJS.ProcessEnv;
  /** The migration's folder, where Claude Code's SDK may be installed. */
  dir: string;
  /** For models with no known or given price. */
  price?: Price;
  warn(text: string): void;
}

const MAX_OUTPUT_TOKENS = 8192;

/** One agent for each spec, in order. An adapter and its libraries load only when a spec chooses them. */
export async function openAgents(specs: readonly AgentSpec[], options: AgentOptions): Promise<Agent[]> {
  const paces = new Map<string, Pace>();
  const warned = new Set<string>();

  function warnOnce(text: string): void {
    if (!warned.has(text)) options.warn(text);
    warned.add(text);
  }

  async function modelOf(spec: ModelSpec): Promise<Model> {
    const provider = spec.model.slice(0, spec.model.indexOf('/')) as Provider;
    const id = spec.model.slice(provider.length + 1);
    const endpoint = endpointOf(provider, spec, options.env);
    // A provider limits a key, so all who share one share its pauses.
    const account = `${endpoint.url} ${endpoint.key}`;
    const pace = paces.get(account) ?? new Pace();
    paces.set(account, pace);
    const { tariffOf } = await import('./metered/tariff.ts');
    const tariff = tariffOf(id, endpoint, { given: spec.price, fallback: options.price });
    if (tariff.warning) warnOnce(`No price is known for ${spec.model}. ${tariff.warning}`);
    const { maxOutputTokens = MAX_OUTPUT_TOKENS, requestsPerMinute } = spec;
    return { name: spec.model, provider, id, endpoint, tariff, pace, maxOutputTokens, requestsPerMinute };
  }

  async function open(spec: AgentSpec): Promise<Agent> {
    const settings = settingsOf(spec);
    if ('command' in settings) return (await import('./command.ts')).commandAgent(settings, warnOnce);
    const model = await modelOf(settings);
    if (model.provider !== 'claude-code') return (await import('./loop/loop.ts')).loopAgent(model);
    return (await import('./claude-code/claude-code.ts')).claudeCodeAgent(model, options.dir);
  }

  const agents: Agent[] = [];
  for (const spec of specs) agents.push(await open(spec));
  return agents;
}
