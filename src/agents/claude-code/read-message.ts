import { z } from 'zod';
import { CUT_AT_LIMIT, REFUSED, type Reply } from '../metered/call.ts';
import { cutStream, jsonIn, streamFailure } from '../metered/failure.ts';

const count = z.number().nullish();
const usageSchema = z.object({
  input_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  output_tokens: count,
});
const eventSchema = z.object({
  type: z.string(),
  index: z.number().optional(),
  message: z.object({ usage: usageSchema.nullish() }).optional(),
  content_block: z.object({ type: z.string() }).optional(),
  delta: z
    .object({ text: z.string().optional(), partial_json: z.string().optional(), stop_reason: z.string().nullish() })
    .optional(),
  usage: usageSchema.nullish(),
  error: z.unknown().optional(),
});

/** What the ledger needs from one of Anthropic's event streams, and the stream itself to pass on. */
export function readMessage(stream: string): Reply & { stream: string } {
  const events = stream
    .split(/\r?\n/)
    .flatMap((line) => (line.startsWith('data:') && eventSchema.safeParse(jsonIn(line.slice(5))).data) || []);
  const error = events.find(({ type }) => type === 'error');
  if (error) throw streamFailure(error);
  if (!events.some(({ type }) => type === 'message_stop')) throw cutStream();

  // Counts are running totals, and a later event need not repeat them all.
  const reports = events.flatMap(({ message, usage }) => message?.usage ?? usage ?? []);
  const total = (field: keyof z.infer<typeof usageSchema>): number =>
    Math.max(0, ...reports.map((usage) => usage[field] ?? 0));
  const cacheRead = total('cache_read_input_tokens');
  const cacheWrite = total('cache_creation_input_tokens');
  const input = total('input_tokens') + cacheRead + cacheWrite;

  const argumentsAt = (place?: number): string =>
    events.map(({ index, delta }) => (index === place && delta?.partial_json) || '').join('');
  const canGoOn = events.some(
    ({ index, content_block }) => content_block?.type === 'tool_use' && jsonIn(argumentsAt(index)),
  );
  const stop = events.find(({ delta }) => delta?.stop_reason)?.delta?.stop_reason;
  const atLimit = stop === 'max_tokens' || stop === 'model_context_window_exceeded';
  return {
    stream,
    text: events.map(({ delta }) => delta?.text ?? '').join(''),
    usage: { input, cacheRead, cacheWrite, output: total('output_tokens') },
    unfinished: stop === 'refusal' ? REFUSED : atLimit && !canGoOn ? CUT_AT_LIMIT : undefined,
  };
}
