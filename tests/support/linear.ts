import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { execute, type GraphQLSchema, parse, type SelectionSetNode, validate } from 'graphql';
import { type Json, newWorkspace } from './linear/workspace.ts';

export const LINEAR_KEY = 'lin_api_dummy0123456789';

const MAX_COMPLEXITY = 10_000;

interface Answer {
  status: number;
  body: Json;
  headers?: Record<string, string | number>;
}

export const failing = (status: number, code: string, type: string, headers?: Answer['headers']): Answer => ({
  ...{ status, headers },
  body: { errors: [{ message: type, extensions: { code, type } }] },
});

/** A property is a tenth of a point and an object is one. A connection multiplies what is in it. */
function complexityOf({ selections }: SelectionSetNode): number {
  const costs = selections.map(({ name, selectionSet, arguments: args }: Json): number => {
    if (!selectionSet) return 0.1;
    const isConnection = selectionSet.selections.some((field: Json) => field.name.value === 'nodes');
    const size = Number(args.find((arg: Json) => arg.name.value === 'first')?.value.value ?? 50);
    return isConnection
      ? size * complexityOf(selectionSet)
      : (name.value === 'pageInfo' ? 0 : 1) + complexityOf(selectionSet);
  });
  return costs.reduce((sum, cost) => sum + cost, 0);
}

/** Linear's GraphQL API on loopback. It validates and executes each request against the schema. */
export async function startLinear(schema: GraphQLSchema) {
  const { root, ...workspace } = newWorkspace();
  const linear = {
    ...workspace,
    /** The names of the operations that have arrived. */
    requests: [] as string[],
    writes: [] as string[],
    /** What the schema or the limit on one query refused. It must stay empty. */
    violations: [] as string[],
    /** The budgets that the headers report. */
    left: { requests: 2500, complexity: 3_000_000, resetAt: Date.now() + 3600_000 },
    /** Answers in Linear's place. With `lose`, Linear does the work and the reply never arrives. */
    intercept: undefined as ((operation: string) => Answer | 'lose' | undefined) | undefined,
  };

  async function answer(key: string | undefined, { query, variables }: Json): Promise<Answer | 'lose'> {
    const document = parse(query);
    const [{ name, operation, selectionSet }]: Json = document.definitions;
    linear.requests.push(name.value);
    const intercepted = linear.intercept?.(name.value);
    if (typeof intercepted === 'object') return intercepted;
    if (key !== LINEAR_KEY) return failing(401, 'AUTHENTICATION_ERROR', 'authentication error');
    const cost = Math.ceil(complexityOf(selectionSet));
    const flaws = [...validate(schema, document), ...(cost > MAX_COMPLEXITY ? [new Error('Query too complex')] : [])];
    if (flaws.length > 0) throw new AggregateError(flaws, flaws.join('\n'));
    const body = await execute({ schema, document, rootValue: root, variableValues: variables });
    const unmeant = body.errors?.find(({ extensions }) => !extensions.userError);
    if (unmeant) throw unmeant;
    if (operation === 'mutation') linear.writes.push(name.value);
    const { left } = linear;
    const headers = {
      'x-complexity': cost,
      'x-ratelimit-requests-remaining': --left.requests,
      'x-ratelimit-requests-reset': left.resetAt,
      'x-ratelimit-complexity-remaining': Math.max(left.complexity - cost, 0),
      'x-ratelimit-complexity-reset': left.resetAt,
    };
    left.complexity -= cost;
    return intercepted ?? { status: 200, body, headers };
  }

  const server = createServer(async (request, response) => {
    const answered = await json(request)
      .then((body) => answer(request.headers.authorization, body))
      .catch((error) => {
        linear.violations.push(error.message);
        return failing(400, 'GRAPHQL_VALIDATION_FAILED', 'graphql error');
      });
    if (answered === 'lose') return void response.destroy();
    response.writeHead(answered.status, { 'content-type': 'application/json', ...answered.headers });
    response.end(JSON.stringify(answered.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/graphql`;
  return Object.assign(linear, {
    env: { LINEAR_API_KEY: LINEAR_KEY, LINEAR_API_URL: url },
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  });
}
