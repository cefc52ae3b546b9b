import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { buildSchema, type GraphQLSchema } from 'graphql';
import { WARM_CACHE } from '../registry.ts';

const VERSION = '14.0.0';
const DECLARATIONS = 'package/dist/esm/lib/generated/sdk.d.ts';

/** What Drover uses of the API that is newer than the package's types. Only the full schema checks these. */
const NEWER = `
  input CreateStatusLabelInput { label: String!, color: String!, index: Int! }
  input CreateStatusColumnSettingsInput { labels: [CreateStatusLabelInput!]! }
  extend type Board { access_level: String!, items_limit: Int }
  extend type Mutation {
    create_status_column(
      board_id: ID!, id: String, title: String!, description: String, defaults: CreateStatusColumnSettingsInput
    ): Column
  }`;

/** monday.com's SDK holds its schema only as generated TypeScript. DROVER_TEST_MONDAY_SCHEMA names a copy in SDL. */
export async function mondaySchema(): Promise<GraphQLSchema> {
  const full = process.env.DROVER_TEST_MONDAY_SCHEMA;
  const sdl = full ? await readFile(full, 'utf8') : sdlOf(await declarations()) + NEWER;
  return buildSchema(sdl, { assumeValid: true });
}

async function declarations(): Promise<string> {
  const file = join(WARM_CACHE, `monday-api-${VERSION}.d.ts`);
  if (!existsSync(file)) {
    await mkdir(WARM_CACHE, { recursive: true });
    const cwd = await mkdtemp(`${file}-`);
    try {
      await execa({ cwd })`npm pack --silent @mondaydotcomorg/api@${VERSION}`;
      await execa({ cwd })`tar -xzf mondaydotcomorg-api-${VERSION}.tgz ${DECLARATIONS}`;
      await rename(join(cwd, DECLARATIONS), file);
    } finally {
      await rm(cwd, { recursive: true, force: true });
    }
  }
  return readFile(file, 'utf8');
}

function sdlOf(declared: string): string {
  const source = declared.replace(/\/\*\*[\s\S]*?\*\//g, '');
  const all = (pattern: RegExp, text = source): string[][] =>
    [...text.matchAll(pattern)].map((found) => found.slice(1));
  const shapes = all(/^export type (\w+) = (?:(\w+) & )?\{([^{}]*)^\};/gm);
  const bodies = new Map(shapes.map(([name, , body]) => [name.toLowerCase(), body]));
  const members = (body: string, owner?: string): string[] =>
    all(/^ +(?!__)(\w+)(\??): (.*);/gm, body).map(([name, optional, type]) => {
      const args = owner && bodies.get(`${owner}${name}args`.toLowerCase());
      return `${name}${args ? `(${members(args).join(', ')})` : ''}: ${typeOf(optional ? `Maybe<${type}>` : type)}`;
    });
  const types = shapes
    .filter(([name]) => !/(Args|Fragment)$/.test(name))
    .map(([name, parent, body]) => {
      const abstract = shapes.some((shape) => shape[1] === name);
      const kind = body.includes('__typename') ? 'type' : abstract ? 'interface' : 'input';
      return `${kind} ${name} ${parent ? `implements ${parent}` : ''} { ${members(body, name).join('\n')} }`;
    });
  return [
    ...types,
    ...all(/^ {4}(?!ID|String|Boolean|Int|Float)(\w+): \{\s+input:/gm).map(([name]) => `scalar ${name}`),
    ...all(/^export type (\w+) = (\w+(?: \| \w+)+);/gm).map(([name, options]) => `union ${name} = ${options}`),
    ...all(/^export declare enum (\w+) \{([^}]*)\}/gm).map(
      ([name, body]) => `enum ${name} { ${all(/"(\w+)"/g, body).join(' ')} }`,
    ),
  ].join('\n');
}

function typeOf(type: string): string {
  const [, wrapper, inner] = /^(\w+)<(.*)>$/.exec(type) ?? [];
  if (!wrapper) return `${/^Scalars\['(\w+)'\]/.exec(type)?.[1] ?? type}!`;
  return wrapper === 'Array' ? `[${typeOf(inner)}]!` : typeOf(inner).replace(/!$/, '');
}
