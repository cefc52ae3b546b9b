import {
  event,
  halves,
  isObject,
  type Json,
  objectIn,
  type Protocol,
  type Turn,
  textOf,
  unpaired,
} from './protocol.ts';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function blocksOf(content: Json, type?: string): Json[] {
  const blocks: Json[] = typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
  return blocks.filter((block) => !type || block.type === type);
}

function objection({ model, max_tokens, system, tools = [], messages = [], cache_control }: Json): string | undefined {
  if (!model || !max_tokens || messages.length === 0) return 'model, max_tokens and messages are required';
  if (messages.some(({ role, content }: Json) => role !== 'system' && content.length === 0)) {
    return 'all messages must have non-empty content';
  }
  const blocks = [...blocksOf(system || []), ...messages.flatMap(({ content }: Json) => blocksOf(content))];
  if (blocks.some(({ type, text }) => type === 'text' && !text.trim())) return 'text content blocks must be non-empty';
  for (const call of blocksOf(blocks, 'tool_use')) {
    if (!isObject(call.input)) return 'tool_use.input: Input should be a valid dictionary';
    if (!call.name) return 'tool_use.name: String should have at least 1 character';
  }
  if (blocksOf(blocks, 'tool_result').some((result) => result.is_error && !result.content?.length)) {
    return 'tool_result: content cannot be empty if is_error is true';
  }
  const ids = blocksOf(blocks, 'tool_use').map(({ id }) => id);
  if (new Set(ids).size < ids.length) return 'tool_use ids must be unique';
  const marks = [...blocks, ...tools, { cache_control }].filter((block) => block.cache_control).length;
  if (marks > 4) return `A maximum of 4 blocks with cache_control may be provided. Found ${marks}.`;
  return [undefined, ...messages]
    .map((message, next) =>
      unpaired(
        blocksOf(message?.content, 'tool_use').map(({ id }) => id),
        blocksOf(messages[next]?.content, 'tool_result').map(({ tool_use_id }) => tool_use_id),
      ),
    )
    .find(Boolean);
}

function whole({ serial, model, text, calls, usage, stop }: Turn): Json {
  return {
    id: `msg_${serial}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ id, name, json }) => ({
        type: 'tool_use',
        id: `toolu_${id}`,
        name,
        input: objectIn(json) ?? json,
      })),
    ],
    stop_reason: stop === 'length' ? 'max_tokens' : (stop ?? (calls.length > 0 ? 'tool_use' : 'end_turn')),
    stop_sequence: null,
    // The protocol requires usage, so a proxy that does not count sends zeros.
    usage: {
      input_tokens: usage ? usage.input - usage.cached : 0,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: usage?.cached ?? 0,
      output_tokens: usage?.output ?? 0,
    },
  };
}

function events(turn: Turn): string[] {
  const { content, stop_reason, usage, ...message } = whole(turn);
  const bodies = [...(turn.text ? [turn.text] : []), ...turn.calls.map(({ json }) => json)];
  const opening = { ...usage, output_tokens: Math.min(1, usage.output_tokens) };
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null, usage: opening } },
    { type: 'ping' },
    ...content.flatMap((block: Json, index: number) => [
      {
        type: 'content_block_start',
        index,
        content_block: block.type === 'text' ? { ...block, text: '' } : { ...block, input: {} },
      },
      ...halves(bodies[index] ?? '').map((half) => ({
        type: 'content_block_delta',
        index,
        delta:
          block.type === 'text' ? { type: 'text_delta', text: half } : { type: 'input_json_delta', partial_json: half },
      })),
      { type: 'content_block_stop', index },
    ]),
    {
      type: 'message_delta',
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: usage.output_tokens },
    },
    { type: 'message_stop' },
  ].map(event);
}

/** Anthropic's Messages API. */
export const anthropic: Protocol = {
  objection,
  read: ({ system, messages, tools = [] }) => ({
    protocol: 'anthropic',
    system: textOf(system),
    prompt: textOf(messages.find(({ role }: Json) => role === 'user')?.content),
    tools: tools.map(({ name }: Json) => name.replace(/^mcp__.+?__/, '')),
    turn: messages.filter(({ role }: Json) => role === 'assistant').length,
    results: messages
      .flatMap(({ content }: Json) => blocksOf(content, 'tool_result'))
      .map(({ content }: Json) => textOf(content)),
  }),
  whole,
  events,
  closingEvents: 2,
  overloaded: event({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }),
  error: ({ status, message, code }) => ({
    type: 'error',
    error: { type: code ?? ERROR_TYPES[status] ?? 'api_error', message },
  }),
};
