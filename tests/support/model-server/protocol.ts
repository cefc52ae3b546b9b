import type { IncomingHttpHeaders } from 'node:http';

// biome-ignore lint/suspicious/noExplicitAny: whatever a client sent
export type Json = any;

export interface ModelRequest {
  protocol: 'anthropic' | 'responses' | 'chat';
  model: string;
  system: string;
  /** The text of the first user message. */
  prompt: string;
  /** Names, without Claude Code's `mcp__server__` prefix. */
  tools: string[];
  /** How many turns the assistant has had. */
  turn: number;
  /** The tool results so far. */
  results: string[];
  headers: IncomingHttpHeaders;
  body: Json;
}

export interface Answer {
  text?: string;
  /** An `input` that is a string goes out as it is, so that it can be malformed JSON. */
  calls?: { name: string; input: object | string }[];
  /** `input` includes `cached`. The default is a token for four bytes, and `false` reports none. */
  usage?: { input: number; output: number; cached?: number } | false;
  /** Breaks off before the closing events: by dropping the socket, in silence, or with an error event. */
  cut?: 'destroy' | 'end' | 'overloaded';
  stop?: 'length' | 'refusal';
}

export interface Failure {
  status: number;
  headers?: Record<string, string>;
  message?: string;
  /** Such as `insufficient_quota`. */
  code?: string;
}

export type ModelReply = Answer | Failure;

/** An answer with nothing left open. */
export interface Turn {
  serial: number;
  model: string;
  text: string;
  calls: { id: string; name: string; json: string }[];
  usage?: { input: number; output: number; cached: number };
  stop?: Answer['stop'];
}

export interface Protocol {
  /** Why the real service would answer 400. */
  objection(body: Json): string | undefined;
  read(body: Json): Omit<ModelRequest, 'model' | 'headers' | 'body'>;
  whole(turn: Turn): Json;
  events(turn: Turn, body: Json): string[];
  /** How many events at the end a cut stream lacks. */
  closingEvents: number;
  overloaded: string;
  error(failure: Failure): Json;
}

export const event = (data: Json): string => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;

/** Content is a string or a list of parts in every protocol. */
export function textOf(content: Json): string {
  if (typeof content === 'string') return content;
  return (content ?? []).flatMap((part: Json) => part.text ?? []).join('\n');
}

/** Two deltas, so that a client has to join them. */
export function halves(text: string): string[] {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')].filter(Boolean);
}

export function objectIn(json: string): object | undefined {
  try {
    const value = JSON.parse(json);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const isObject = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function unpaired(calls: string[], results: string[]): string | undefined {
  const unanswered = calls.find((id) => !results.includes(id));
  if (unanswered !== undefined) return `No result was found for the tool call ${unanswered}`;
  const unasked = results.find((id) => !calls.includes(id));
  return unasked === undefined ? undefined : `No tool call was found for the result ${unasked}`;
}

export function openAiError({ status, message, code }: Failure): Json {
  const usual = { 401: 'invalid_api_key', 429: 'rate_limit_exceeded' }[status] ?? null;
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  return { error: { message, type, param: null, code: code ?? usual } };
}
