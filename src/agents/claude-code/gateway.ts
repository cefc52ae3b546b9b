import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { jsonIn } from '../metered/failure.ts';
import type { Model } from '../metered/model.ts';
import type { Outgoing } from '../metered/post.ts';

export interface Gateway {
  url: string;
  /** What Claude Code has in place of a key. It is good for this gateway alone. */
  token: string;
  close(): void;
}

/** Gives the event stream to pass on, or nothing when the run is over. It never throws. */
type Forward = (request: Outgoing) => Promise<string | undefined>;

const PASSED_HEADERS = /^(?:anthropic-(?:version|beta)|user-agent|x-app)$/;
const PING_MS = 10_000;

/** Only what the tariff covers: the provider bills its own tools and its fast mode apart. */
const requestSchema = z.looseObject({
  model: z.string(),
  stream: z.literal(true),
  max_tokens: z.number(),
  thinking: z.looseObject({ budget_tokens: z.number().optional() }).optional(),
  tools: z.array(z.looseObject({ type: z.literal('custom').optional() })).optional(),
  speed: z.literal('standard').optional(),
});

/** Stands between Claude Code and the provider, so that it has no key and no request that is not paid for first. */
export async function openGateway(model: Model, forward: Forward): Promise<Gateway> {
  const token = randomBytes(24).toString('hex');

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path, query] = (request.url ?? '').split('?');
    if (request.headers['x-api-key'] !== token) return refuse(response, 401, 'Wrong token');
    if (request.method !== 'POST' || path !== '/v1/messages') return refuse(response, 404, 'Only messages pass');
    const body = requestSchema.safeParse(jsonIn(await text(request)));
    if (!body.success) return refuse(response, 400, `Drover cannot price this request. ${z.prettifyError(body.error)}`);
    const passed = Object.entries(request.headers).filter(([name]) => PASSED_HEADERS.test(name));
    // Claude Code gets a reply only once it is whole, and must not give up on it meanwhile.
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    const pings = setInterval(() => response.write('event: ping\ndata: {"type":"ping"}\n\n'), PING_MS);
    const stream = await forward({
      url: `${model.endpoint.url}/messages${query === 'beta=true' ? '?beta=true' : ''}`,
      headers: {
        ...Object.fromEntries(passed.map(([name, value]) => [name, String(value)])),
        'content-type': 'application/json',
        'x-api-key': model.endpoint.key ?? '',
      },
      body: JSON.stringify(withinSpec(body.data, model)),
    });
    clearInterval(pings);
    response.end(stream);
  }

  const server = createServer((request, response) => serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    token,
    close: () => server.close().closeAllConnections(),
  };
}

/** Claude Code may raise the output limit or change the model by itself, and the reservation would not hold. */
function withinSpec(body: z.infer<typeof requestSchema>, { id, maxOutputTokens }: Model): object {
  const max_tokens = Math.min(body.max_tokens, maxOutputTokens);
  const isAlias = /^[a-z]+(?:\[\w+\])?$/.test(id);
  const model = isAlias ? body.model : id.replace(/\[\w+\]$/, '');
  // The provider refuses a budget for thinking that leaves no room to answer.
  const thinks = (body.thinking?.budget_tokens ?? 0) < max_tokens;
  return { ...body, model, max_tokens, ...(!thinks && { thinking: undefined, context_management: undefined }) };
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } }));
}
