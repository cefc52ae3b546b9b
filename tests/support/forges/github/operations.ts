import { description, type Edition, type Json } from './description.ts';
import { Schemas, Violation } from './schemas.ts';

export interface Operation {
  id: string;
  /** The path's and the query's parameters, once they and the body have been checked. */
  request(query: URLSearchParams, body: Json): Json;
  /** The body in full, checked. */
  reply(status: number, body: Json): Json;
}

type Operations = (method: string, path: string) => Operation | undefined;

/** Any operation may answer with these, though few of them say so. */
const COMMON_FAILURES = [401, 403, 404, 429];
const BASIC_ERROR = { $ref: '#/components/schemas/basic-error' };

const loaded = new Map<Edition, Promise<{ paths: Json; schemas: Schemas }>>();

/** Routes by the description's own paths, to the operations with these ids. */
export async function operations(edition: Edition, ids: string[]): Promise<Operations> {
  const loading =
    loaded.get(edition) ?? description(edition).then((it) => ({ paths: it.paths, schemas: new Schemas(it) }));
  loaded.set(edition, loading);
  const { paths, schemas } = await loading;
  const routes = Object.entries<Json>(paths).flatMap(([template, methods]) =>
    Object.entries<Json>(methods)
      .filter(([, { operationId }]) => ids.includes(operationId))
      .map(([method, spec]) => {
        const parameters: Json[] = (spec.parameters ?? []).map((it: Json) => schemas.resolve(it));
        const pattern = template.replace(/\{(\w+)\}/g, (_, name) => {
          const long = parameters.some((it) => it.name === name && it['x-multi-segment']);
          return `(?<${name}>${long ? '.+' : '[^/]+'})`;
        });
        return { method: method.toUpperCase(), pattern: new RegExp(`^${pattern}$`), spec, parameters };
      }),
  );
  return (method, path) => {
    const route = routes.find((it) => it.method === method && it.pattern.test(path));
    return route && operation(schemas, route.spec, route.parameters, route.pattern.exec(path)?.groups ?? {});
  };
}

function operation(schemas: Schemas, spec: Json, parameters: Json[], inPath: Record<string, string>): Operation {
  const id = spec.operationId;
  const schemaOf = (part: Json): Json => schemas.resolve(part)?.content?.['application/json']?.schema;

  function parameter(place: string, name: string, text: string): [string, Json] {
    const schema = parameters.find((it) => it.in === place && it.name === name)?.schema;
    if (!schema) throw new Violation(`${id} has no ${place} parameter ${name}`);
    const value =
      ['integer', 'boolean'].includes(schema.type) && /^(\d+|true|false)$/.test(text) ? JSON.parse(text) : text;
    schemas.check(schema, value, `${id} ${name}`);
    return [name, value];
  }

  return {
    id,
    request(query, body) {
      if (body === undefined) {
        if (spec.requestBody?.required) throw new Violation(`${id} needs a body`);
      } else if (spec.requestBody) schemas.check(schemaOf(spec.requestBody), body, `${id} request`);
      else throw new Violation(`${id} takes no body`);
      return Object.fromEntries([
        ...Object.entries(inPath).map(([name, text]) => parameter('path', name, decodeURIComponent(text))),
        ...[...query].map(([name, text]) => parameter('query', name, text)),
      ]);
    },
    reply(status, body) {
      const common = COMMON_FAILURES.includes(status);
      if (!spec.responses[status] && !common) throw new Violation(`${id} never answers ${status}`);
      const schema = schemaOf(spec.responses[status]) ?? (common ? BASIC_ERROR : undefined);
      if (!schema) return body;
      const whole = schemas.complete(schema, body);
      schemas.check(schema, whole, `${id} ${status}`);
      return whole;
    },
  };
}
