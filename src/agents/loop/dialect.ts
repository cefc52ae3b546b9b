import { createHash } from 'node:crypto';
import type { LanguageModel } from 'ai';
import { z } from 'zod';
import type { Tool } from '../agent.ts';
import type { Model } from '../metered/model.ts';

export type SdkModel = Extract<LanguageModel, { specificationVersion: 'v3' }>;
export type CallOptions = Parameters<SdkModel['doStream']>[0];
export type Message = CallOptions['prompt'][number];

/** The AI SDK's model for this protocol, speaking through a given `fetch`. */
export type Dialect = (fetch: typeof globalThis.fetch) => SdkModel;

export async function dialectOf({ id, endpoint }: Model): Promise<Dialect> {
  // Both are always given, or the SDK would look in `process.env`.
  const settings = { baseURL: endpoint.url, apiKey: endpoint.key ?? '' };
  if (endpoint.protocol === 'anthropic') {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    return (fetch) => createAnthropic({ ...settings, fetch })(id);
  }
  if (endpoint.protocol === 'responses') {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return (fetch) => createOpenAI({ ...settings, fetch }).responses(id);
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return (fetch) => createOpenAICompatible({ ...settings, fetch, name: 'compatible', includeUsage: true })(id);
}

/** One request's settings, with what each protocol needs to cache the prompt. */
export function callOptions(
  model: Model,
  instructions: string,
  history: Message[],
  tools: readonly Tool[],
): CallOptions {
  const { protocol } = model.endpoint;
  const system: Message[] = instructions.trim() ? [{ role: 'system', content: instructions }] : [];
  const options: CallOptions = {
    prompt: [...system, ...history],
    maxOutputTokens: model.maxOutputTokens,
    tools: tools.map(({ name, description, input }) => ({
      type: 'function',
      name,
      description,
      inputSchema: z.toJSONSchema(input, { target: 'draft-7', io: 'input' }) as object,
      // In strict mode, the model would have to fill in every optional argument.
      strict: protocol === 'responses' ? false : undefined,
    })),
  };
  if (protocol === 'anthropic') {
    const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
    const prompt = options.prompt.map((message) =>
      message.role === 'system' || message === history.at(-1) ? { ...message, providerOptions } : message,
    );
    return { ...options, prompt };
  }
  if (protocol === 'chat') return options;
  const promptCacheKey = `drover-${createHash('sha256').update(instructions).digest('hex').slice(0, 32)}`;
  return { ...options, providerOptions: { openai: { store: false, promptCacheKey } } };
}
