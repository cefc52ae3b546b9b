import type { Leash } from '../agent.ts';
import { CUT_AT_LIMIT, call, type Outcome, REFUSED, type Reply } from '../metered/call.ts';
import { cutStream, Failure, jsonIn, streamFailure } from '../metered/failure.ts';
import type { Model } from '../metered/model.ts';
import type { Outgoing } from '../metered/post.ts';
import type { CallOptions, Dialect, Message } from './dialect.ts';

type Part = Extract<Message, { role: 'assistant' }>['content'][number];
type Prose = Extract<Part, { type: 'text' | 'reasoning' }>;
export type ToolCall = Extract<Part, { type: 'tool-call' }>;

export interface Turn extends Reply {
  /** Text and reasoning. Providers want their reasoning back, with its signature. */
  prose: Prose[];
  /** Where the arguments are no JSON object, `input` is their text. */
  calls: ToolCall[];
}

/**
 * The SDK only translates: it writes the request, and reads the reply that `call` brought.
 * So the reservation rests on the very bytes that are sent, and no error of the leash passes through the SDK.
 */
export async function takeTurn(
  model: Model,
  dialect: Dialect,
  options: CallOptions,
  leash: Leash,
): Promise<Outcome<Turn>> {
  const request = await new Promise<Outgoing>((resolve, reject) => {
    const capture: typeof fetch = async (url, init) => {
      resolve({ url: String(url), headers: init?.headers, body: String(init?.body) });
      throw new Error('Not sent');
    };
    dialect(capture).doStream(options).then(undefined, reject);
  });
  return call(model, leash, request, (events) =>
    readTurn(dialect, options, events).catch((error) => {
      throw error instanceof Failure ? error : streamFailure(error);
    }),
  );
}

async function readTurn(dialect: Dialect, options: CallOptions, events: string): Promise<Turn> {
  const { stream } = await dialect(async () => new Response(events)).doStream(options);
  const prose = new Map<string, Prose>();
  const calls: ToolCall[] = [];
  for await (const part of stream) {
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        const sofar = prose.get(type + part.id);
        const text = (sofar?.text ?? '') + ('delta' in part ? part.delta : '');
        prose.set(type + part.id, { type, text, providerOptions: part.providerMetadata ?? sofar?.providerOptions });
        break;
      }
      case 'tool-call': {
        const { toolCallId, toolName, providerMetadata: providerOptions } = part;
        calls.push({ type: 'tool-call', toolCallId, toolName, input: argumentsIn(part.input), providerOptions });
        break;
      }
      case 'error':
        throw streamFailure(part.error);
      case 'finish': {
        const { unified, raw } = part.finishReason;
        // The SDK also finishes a stream that merely stopped.
        if (unified === 'error' || (unified === 'other' && !raw)) throw cutStream();
        const { total: input = 0, cacheRead = 0, cacheWrite = 0 } = part.usage.inputTokens;
        const kept = [...prose.values()].filter(({ type, text }) => type === 'reasoning' || text.trim());
        const canGoOn = calls.some((toolCall) => typeof toolCall.input === 'object');
        return {
          text: kept.flatMap(({ type, text }) => (type === 'text' ? text : [])).join('\n'),
          prose: kept,
          calls,
          usage: { input, cacheRead, cacheWrite, output: part.usage.outputTokens.total ?? 0 },
          unfinished:
            unified === 'content-filter' ? REFUSED : unified === 'length' && !canGoOn ? CUT_AT_LIMIT : undefined,
        };
      }
    }
  }
  throw cutStream();
}

function argumentsIn(json: string): object | string {
  const value = jsonIn(json.trim() || '{}');
  return typeof value === 'object' && value && !Array.isArray(value) ? value : json;
}
