import {
  event,
  halves,
  type Json,
  objectIn,
  openAiError,
  type Protocol,
  type Turn,
  textOf,
  unpaired,
} from './protocol.ts';

const itemsOf = ({ input }: Json): Json[] => (typeof input === 'string' ? [{ role: 'user', content: input }] : input);
const ofType = (body: Json, type: string): Json[] => itemsOf(body).filter((item) => item.type === type);
const isAssistants = (item: Json): boolean => item?.role === 'assistant' || item?.type === 'function_call';

function objection(body: Json): string | undefined {
  if (!body.model || !body.input?.length) return 'model and input are required';
  if (body.max_output_tokens < 16) return "Invalid 'max_output_tokens': Expected a value >= 16";
  if (body.prompt_cache_key?.length > 64) return "Invalid 'prompt_cache_key': string too long";
  if (body.store === false && ofType(body, 'item_reference').length > 0) {
    return 'Items are not persisted when `store` is set to false';
  }
  const calls = ofType(body, 'function_call');
  if (calls.some((call) => !objectIn(call.arguments))) return 'The arguments of a function call must be a JSON object';
  if (calls.some(({ name }) => !/^[\w-]+$/.test(name))) return "Invalid 'name': string does not match pattern";
  return unpaired(
    calls.map(({ call_id }) => call_id),
    ofType(body, 'function_call_output').map(({ call_id }) => call_id),
  );
}

function whole({ serial, model, text, calls, usage, stop }: Turn): Json {
  const content = [{ type: 'output_text', text, annotations: [] }];
  return {
    id: `resp_${serial}`,
    object: 'response',
    created_at: 0,
    model,
    status: stop ? 'incomplete' : 'completed',
    incomplete_details: stop ? { reason: stop === 'length' ? 'max_output_tokens' : 'content_filter' } : null,
    output: [
      ...(text ? [{ type: 'message', id: `msg_${serial}`, role: 'assistant', status: 'completed', content }] : []),
      ...calls.map(({ id, name, json }) => ({
        type: 'function_call',
        id: `fc_${id}`,
        call_id: `call_${id}`,
        name,
        arguments: json,
        status: 'completed',
      })),
    ],
    usage: usage && {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.input + usage.output,
    },
  };
}

function itemEvents(item: Json, output_index: number): Json[] {
  const at = { item_id: item.id, output_index };
  const added = (empty: Json): Json => ({
    type: 'response.output_item.added',
    output_index,
    item: { ...item, ...empty, status: 'in_progress' },
  });
  const done = { type: 'response.output_item.done', output_index, item };
  if (item.type === 'function_call') {
    return [
      added({ arguments: '' }),
      ...halves(item.arguments).map((delta) => ({ type: 'response.function_call_arguments.delta', ...at, delta })),
      { type: 'response.function_call_arguments.done', ...at, arguments: item.arguments },
      done,
    ];
  }
  const [part] = item.content;
  const inPart = { ...at, content_index: 0 };
  return [
    added({ content: [] }),
    { type: 'response.content_part.added', ...inPart, part: { ...part, text: '' } },
    ...halves(part.text).map((delta) => ({ type: 'response.output_text.delta', ...inPart, delta })),
    { type: 'response.output_text.done', ...inPart, text: part.text },
    { type: 'response.content_part.done', ...inPart, part },
    done,
  ];
}

/** OpenAI's Responses API. */
export const responses: Protocol = {
  objection,
  read(body) {
    const items = itemsOf(body);
    return {
      protocol: 'responses',
      system: body.instructions ?? textOf(items.find(({ role }) => role === 'system' || role === 'developer')?.content),
      prompt: textOf(items.find(({ role }) => role === 'user')?.content),
      tools: (body.tools ?? []).map(({ name }: Json) => name),
      turn: items.filter((item, index) => isAssistants(item) && !isAssistants(items[index - 1])).length,
      results: ofType(body, 'function_call_output').map(({ output }) => textOf(output)),
    };
  },
  whole,
  events(turn) {
    const response = whole(turn);
    const opening = { ...response, status: 'in_progress', incomplete_details: null, output: [], usage: null };
    return [
      { type: 'response.created', response: opening },
      ...response.output.flatMap(itemEvents),
      { type: `response.${response.status}`, response },
    ].map((data, sequence_number) => event({ ...data, sequence_number }));
  },
  closingEvents: 1,
  overloaded: event({
    type: 'error',
    sequence_number: 99,
    ...openAiError({ status: 503, code: 'server_is_overloaded', message: 'Overloaded' }),
  }),
  error: openAiError,
};
