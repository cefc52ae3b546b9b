import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { buildSchema, type GraphQLSchema } from 'graphql';
import { WARM_CACHE } from '../registry.ts';

const VERSION = '104.2.0';
const BUILT_IN = ['ID', 'String', 'Boolean', 'Int', 'Float'];

/**
 * Linear's SDK ships no GraphQL schema, but TypeScript types that were generated from the whole of it. They keep every
 * field, argument, enum value and nullability. `DROVER_TEST_LINEAR_SCHEMA` names a `schema.graphql` to use instead.
 */
export async function linearSchema(): Promise<GraphQLSchema> {
  const given = process.env.DROVER_TEST_LINEAR_SCHEMA;
  return buildSchema(given ? await readFile(given, 'utf8') : asGraphQL(await declarations()), { assumeValid: true });
}

async function declarations(): Promise<string> {
  const dir = join(WARM_CACHE, `linear-sdk-${VERSION}`);
  if (!existsSync(dir)) await installInto(dir);
  const [file] = (await readdir(dir)).filter((name) => /^index-.*\.d\.mts$/.test(name));
  return readFile(join(dir, file), 'utf8');
}

async function installInto(dir: string): Promise<void> {
  await mkdir(WARM_CACHE, { recursive: true });
  const cwd = await mkdtemp(`${dir}-`);
  try {
    await execa({ cwd })`npm pack --silent @linear/sdk@${VERSION}`;
    await execa({ cwd })`tar -xzf linear-sdk-${VERSION}.tgz`;
    await rename(join(cwd, 'package/dist'), dir).catch((error) => {
      // Another test file may have been quicker.
      if (!existsSync(dir)) throw error;
    });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

/** What is reachable from the two roots. A union, which Drover never asks for, becomes a scalar. */
function asGraphQL(source: string): string {
  const code = source.replace(/\/\*\*[\s\S]*?\*\//g, '');
  const bodies = (pattern: RegExp) => new Map([...code.matchAll(pattern)].map(([, name, body]) => [name, body]));
  const objects = bodies(/^type ([\w$]+) = (?:[\w$]+ & )*\{\n([\s\S]*?)^\}/gm);
  const enums = bodies(/^declare enum ([\w$]+) \{\n([\s\S]*?)^\}/gm);
  // Generated names differ in case from those that they were made of.
  const argumentsOf = new Map([...objects].map(([name, body]) => [name.toLowerCase(), body]));
  const kinds = new Map([
    ['Query', 'type'],
    ['Mutation', 'type'],
  ]);
  const named = (name: string): string => name.replace('$', '_');

  function typeOf(text: string, kind: string): string {
    const [, wrapper, inner] = /^(Maybe|InputMaybe|Array)<(.*)>$/.exec(text) ?? [];
    if (wrapper) return wrapper === 'Array' ? `[${typeOf(inner, kind)}]!` : typeOf(inner, kind).slice(0, -1);
    const scalar = /^Scalars\["(\w+)"\]$/.exec(text)?.[1];
    const name = scalar ?? text;
    if (!BUILT_IN.includes(name)) kinds.set(name, scalar ? 'scalar' : kind);
    return `${named(name)}!`;
  }

  function fieldsOf(body: string, kind: string, owner?: string): string {
    const fields = [...body.matchAll(/^ {2}(?!__)(\w+)(\??): (.*);$/gm)].map(([, field, optional, text]) => {
      const args = owner && argumentsOf.get(`${owner}${field}args`.toLowerCase());
      const type = typeOf(text, kind);
      return `${field}${args ? `(${fieldsOf(args, 'input')})` : ''}: ${optional ? type.replace(/!$/, '') : type}`;
    });
    return fields.join('\n');
  }

  const definitions: string[] = [];
  for (const [name, kind] of kinds) {
    const values = enums.get(name)?.match(/(?<=")\w+(?=")/g);
    const fields = kind !== 'scalar' && fieldsOf(objects.get(name) ?? '', kind, kind === 'type' ? name : undefined);
    if (values) definitions.push(`enum ${named(name)} { ${values.join(' ')} }`);
    else definitions.push(fields ? `${kind} ${named(name)} { ${fields} }` : `scalar ${named(name)}`);
  }
  return definitions.join('\n');
}
