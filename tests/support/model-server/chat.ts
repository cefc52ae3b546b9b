import { halves, type Json, objectIn, openAiError, type Protocol, type Turn, textOf, unpaired } from './protocol.ts';

const data = (value: Json): string => `data: ${JSON.stringify(value)}\n\n`;
const from = (messages: Json[], ...roles: string[]): Json[] => messages.filter(({ role }) => roles.includes(role));

function objection({ model, messages = [], tools }: Json): string | undefined {
  if (!model || messages.length === 0) return 'model and messages are required';
  if (tools?.length === 0) return "Invalid 'tools': empty array";
  const calls = messages.flatMap(({ tool_calls }: Json) => tool_calls ?? []);
  if (calls.some((call: Json) => !objectIn(call.function.arguments))) {
    return 'The arguments of a tool call must be a JSON object';
  }
  if (calls.some((call: Json) => !/^[\w-]+$/.test(call.function.name))) {
    return "Invalid 'name': string does not match pattern";
  }
  return unpaired(
    calls.map(({ id }: Json) => id),
    from(messages, 'tool').map(({ tool_call_id }) => tool_call_id),
  );
}

function whole({ serial, model, text, calls, usage, stop }: Turn): Json {
  const tool_calls = calls.map(({ id, name, json }) => ({
    id: `call_${id}`,
    type: 'function',
    function: { name, arguments: json },
  }));
  return {
    id: `chatcmpl-${serial}`,
    object: 'chat.completion',
    created: 0,
    model,
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content: text || null, ...(calls.length > 0 && { tool_calls }) },
        finish_reason: stop === 'refusal' ? 'content_filter' : (stop ?? (calls.length > 0 ? 'tool_calls' : 'stop')),
      },
    ],
    usage: usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
    },
  };
}

function events(turn: Turn, body: Json): string[] {
  const { choices, usage, ...completion } = whole(turn);
  const head = { ...completion, object: 'chat.completion.chunk' };
  const chunk = (delta: Json, finish_reason = null): string =>
    data({ ...head, choices: [{ index: 0, delta, finish_reason }] });
  const [{ message, finish_reason }] = choices;
  return [
    chunk({ role: 'assistant', content: '' }),
    ...halves(turn.text).map((content) => chunk({ content })),
    ...(message.tool_calls ?? []).flatMap((call: Json, index: number) => [
      chunk({ tool_calls: [{ index, ...call, function: { ...call.function, arguments: '' } }] }),
      ...halves(call.function.arguments).map((half) =>
        chunk({ tool_calls: [{ index, function: { arguments: half } }] }),
      ),
    ]),
    chunk({}, finish_reason),
    // A stream has usage only for a client that asks.
    usage && body.stream_options?.include_usage ? data({ ...head, choices: [], usage }) : '',
    'data: [DONE]\n\n',
  ];
}

/** OpenAI's Chat Completions API, which most other servers speak. */
export const chat: Protocol = {
  objection,
  read: ({ messages, tools = [] }) => ({
    protocol: 'chat',
    system: textOf(from(messages, 'system', 'developer')[0]?.content),
    prompt: textOf(from(messages, 'user')[0]?.content),
    tools: tools.map((tool: Json) => tool.function.name),
    turn: from(messages, 'assistant').length,
    results: from(messages, 'tool').map(({ content }) => textOf(content)),
  }),
  whole,
  events,
  closingEvents: 3,
  overloaded: data(openAiError({ status: 503, message: 'Overloaded' })),
  error: openAiError,
};
