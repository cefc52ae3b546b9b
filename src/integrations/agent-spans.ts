import { messageOf } from '../model/errors.ts';
import type { Charge } from '../model/spend.ts';
import type { Attributes, Span } from './tracing.ts';

export function ending(span: Span): (error: unknown) => never {
  return (error) => {
    span.end({}, messageOf(error));
    throw error;
  };
}

/** In OpenTelemetry's conventions for generative AI, and in Langfuse's where it has its own. */
const OPERATIONS = { agent: 'invoke_agent', tool: 'execute_tool', generation: 'chat' };

export function observation(type: keyof typeof OPERATIONS, { input, ...more }: Attributes): Attributes {
  const kind = { 'langfuse.observation.type': type, 'gen_ai.operation.name': OPERATIONS[type] };
  return { ...kind, 'langfuse.observation.input': input, ...more };
}

export function usageOf({ usd, inputTokens, cachedTokens, outputTokens }: Charge): Attributes {
  return {
    'gen_ai.usage.input_tokens': inputTokens,
    'gen_ai.usage.cache_read.input_tokens': cachedTokens,
    'gen_ai.usage.output_tokens': outputTokens,
    'langfuse.observation.cost_details': JSON.stringify({ total: usd }),
  };
}
