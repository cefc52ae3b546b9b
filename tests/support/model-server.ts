import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { anthropic } from './model-server/anthropic.ts';
import { chat } from './model-server/chat.ts';
import type { Answer, Failure, ModelReply, ModelRequest, Protocol, Turn } from './model-server/protocol.ts';
import { responses } from './model-server/responses.ts';

export type { Answer, Failure, ModelReply, ModelRequest } from './model-server/protocol.ts';

export interface ModelServer {
  /** The origin, with no `/v1`. */
  url: string;
  /** Those that reached the script, in order. */
  requests: ModelRequest[];
  /** Why each of the others was refused. */
  refused: string[];
  close(): Promise<void>;
}

const ROUTES: Record<string, Protocol> = {
  '/v1/messages': anthropic,
  '/v1/responses': responses,
  '/v1/chat/completions': chat,
};

/** A stand-in for the model providers, on loopback. `script` plays the model. */
export async function modelServer(
  script: (request: ModelRequest) => ModelReply | Promise<ModelReply>,
): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const refused: string[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse, protocol: Protocol): Promise<void> {
    const raw = await text(incoming);
    const body = JSON.parse(raw);
    const objection = protocol.objection(body);
    if (objection) throw new Error(objection);
    const request = { ...protocol.read(body), model: body.model, headers: incoming.headers, body };
    const serial = requests.push(request);
    const reply = await script(request);
    if ('status' in reply) return fail(response, protocol, reply);
    const turn = turnOf(reply, body.model, serial, raw);
    if (body.stream) stream(response, protocol, protocol.events(turn, body), reply.cut);
    else if (reply.cut === 'overloaded') fail(response, protocol, { status: 529, message: 'Overloaded' });
    else whole(response, JSON.stringify(protocol.whole(turn)), reply.cut);
  }

  const server = createServer((incoming, response) => {
    const path = incoming.url?.split('?')[0] ?? '';
    const protocol = incoming.method === 'POST' ? ROUTES[path] : undefined;
    if (!protocol) {
      refused.push(`${incoming.method} ${path}`);
      return fail(response, chat, { status: 404, message: 'Not found' });
    }
    // A script that throws is a 400 as well, so that no client hides it by trying again.
    serve(incoming, response, protocol).catch((error: Error) => {
      refused.push(error.message);
      fail(response, protocol, { status: 400, message: error.message });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    refused,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function turnOf(answer: Answer, model: string, serial: number, request: string): Turn {
  const tokens = (content: string): number => Math.ceil(Buffer.byteLength(content) / 4);
  const calls = (answer.calls ?? []).map(({ name, input }, index) => ({
    id: `${serial}_${index}`,
    // Claude Code offers its tools under a prefix, which a script need not know.
    name: new RegExp(`"name":"(mcp__[^"]+?__${name.replace(/\W/g, '\\$&')})"`).exec(request)?.[1] ?? name,
    json: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  const said = answer.text ?? '';
  const usage = answer.usage ?? {
    input: tokens(request),
    output: Math.max(1, tokens(said + calls.map(({ name, json }) => name + json).join(''))),
  };
  return { serial, model, text: said, calls, stop: answer.stop, usage: usage ? { cached: 0, ...usage } : undefined };
}

function fail(response: ServerResponse, protocol: Protocol, failure: Failure): void {
  response.writeHead(failure.status, { 'content-type': 'application/json', ...failure.headers });
  response.end(JSON.stringify(protocol.error({ message: `Status ${failure.status}`, ...failure })));
}

function stream(response: ServerResponse, protocol: Protocol, events: string[], cut: Answer['cut']): void {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const sent = (cut ? events.slice(0, Math.max(1, events.length - protocol.closingEvents)) : events).join('');
  if (cut === 'destroy') response.write(sent, () => response.destroy());
  else response.end(cut === 'overloaded' ? sent + protocol.overloaded : sent);
}

function whole(response: ServerResponse, json: string, cut: Answer['cut']): void {
  response.writeHead(200, { 'content-type': 'application/json' });
  const sent = cut ? json.slice(0, json.length / 2) : json;
  if (cut === 'destroy') response.write(sent, () => response.destroy());
  else response.end(sent);
}
