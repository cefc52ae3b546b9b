import { json } from 'node:stream/consumers';
import { execute, type GraphQLSchema, getOperationAST, parse, validate } from 'graphql';
import { serve } from '../registry.ts';
import { Account } from './account.ts';
import { type Resolvers, resolversFor } from './resolvers.ts';

export const TOKEN = 'monday-token-0123456789';

export interface Call {
  name: string;
  kind: string;
  query: string;
}

interface Canned {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

/** `run` carries the call out. `'drop'` cuts the connection. */
export type Interception = (run: () => Promise<Canned>) => Promise<Canned | 'drop'> | Canned | 'drop';

export interface Monday {
  env: { MONDAY_API_TOKEN: string; MONDAY_API_URL: string };
  account: Account;
  resolvers: Resolvers;
  calls: Call[];
  /** Requests that the schema or the protocol does not allow. */
  invalid: string[];
  /** Each field of a call costs one point. */
  budget: { points: number; seconds: number; overdrawn: number };
  /** Takes over the next call of this name. */
  once(name: string, interception: Interception): void;
  close(): void;
}

export const failure = (status: number, code: string, more: object = {}): Canned => ({
  status,
  body: { errors: [{ message: 'Not now', extensions: { code, ...more } }] },
});

/** monday.com's GraphQL API on loopback. Every request is validated against the schema, and executed by it. */
export async function startMonday(schema: GraphQLSchema): Promise<Monday> {
  const account = new Account();
  const interceptions: [string, Interception][] = [];
  let window = { spent: 0, until: 0 };

  async function answer({ query, variables }: { query: string; variables: Record<string, unknown> }) {
    const document = parse(query);
    const operation = getOperationAST(document);
    const name = operation?.name?.value ?? '';
    monday.calls.push({ name, kind: operation?.operation ?? '', query });
    const run = async (): Promise<Canned> => {
      const { budget } = monday;
      if (Date.now() >= window.until) window = { spent: 0, until: Date.now() + budget.seconds * 1000 };
      const cost = (operation?.selectionSet.selections.length ?? 1) - 1;
      const seconds = Math.ceil((window.until - Date.now()) / 1000);
      if (window.spent + cost > budget.points) {
        budget.overdrawn++;
        return failure(429, 'COMPLEXITY_BUDGET_EXHAUSTED', { retry_in_seconds: seconds });
      }
      window.spent += cost;
      const complexity = { query: cost, after: budget.points - window.spent, reset_in_x_seconds: seconds };
      const errors = validate(schema, document);
      const rootValue = { ...monday.resolvers, complexity };
      const body = errors[0] ? { errors } : await execute({ schema, document, rootValue, variableValues: variables });
      monday.invalid.push(...(body.errors ?? []).flatMap((error) => (error.extensions.code ? [] : error.message)));
      return { status: 200, body };
    };
    const index = interceptions.findIndex(([each]) => each === name);
    return index < 0 ? run() : interceptions.splice(index, 1)[0][1](run);
  }

  const server = await serve(async (request, response) => {
    const { authorization, 'api-version': version, 'content-type': type } = request.headers;
    const line = `${request.method} ${request.url} ${type} ${version}`;
    if (line !== 'POST /v2 application/json 2026-10') monday.invalid.push(line);
    const body = (await json(request)) as Parameters<typeof answer>[0];
    const reply = authorization === TOKEN ? await answer(body) : failure(401, 'NOT_AUTHENTICATED');
    if (reply === 'drop') return void request.socket.destroy();
    const date = new Date(account.now()).toUTCString();
    response.writeHead(reply.status, { date, 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.body));
  });
  const monday: Monday = {
    env: { MONDAY_API_TOKEN: TOKEN, MONDAY_API_URL: `${server.url}v2` },
    ...{ account, resolvers: resolversFor(account), calls: [], invalid: [], close: server.close },
    budget: { points: 1e6, seconds: 60, overdrawn: 0 },
    once: (name, interception) => void interceptions.push([name, interception]),
  };
  return monday;
}
