import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { z } from 'zod';
import { MASK } from '../integrations/secrets.ts';
import { DroverError, messageOf } from '../model/errors.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;
export type Path = (string | number)[];

/** A JSON Schema, or a schema of Zod, ArkType or another library that can give one. */
export type Schema<Value> = (StandardSchemaV1<Value, unknown> & StandardJSONSchemaV1) | Record<string, unknown>;

export interface Flaw {
  path: Path;
  message: string;
}

export interface Form {
  jsonSchema: JsonSchema;
  hasTuples: boolean;
  /** An answer with no flaw, with the schema's defaults and transforms. */
  output(answer: unknown): Promise<unknown>;
  /** Takes the fields that the schema does not know out of `answer`, and gives what is wrong with the rest. */
  flawsOf(answer: unknown, files: readonly string[]): Promise<Flaw[]>;
}

const PLACEHOLDER = /^\s*(|n\/a|tbd|todo|\.\.\.|…|\?+|<[\w ]{1,40}>)\s*$/i;

export const isContainer = (value: unknown): value is Record<string | number, unknown> =>
  typeof value === 'object' && value !== null;

export function formOf(schema: Schema<unknown>): Form {
  const { jsonSchema, validator } = bothSidesOf(schema);
  if (jsonSchema.type !== 'object' && jsonSchema.type !== 'array') {
    throw new DroverError('bad-migration', "An answer's schema must have the type object or array.");
  }
  return {
    jsonSchema,
    hasTuples: JSON.stringify(jsonSchema).includes('"prefixItems"'),
    async output(answer) {
      const result = await validator['~standard'].validate(answer);
      return result.issues ? answer : result.value;
    },
    async flawsOf(answer, files) {
      if (!isContainer(answer)) return [{ path: [], message: 'The reply holds no JSON.' }];
      const hollow = walk(answer, jsonSchema, [], { root: jsonSchema, files });
      const { issues = [] } = await validator['~standard'].validate(answer);
      const invalid = issues.map(({ message, path = [] }) => ({
        message,
        path: path.map((part) => (typeof part === 'object' ? part.key : part) as string | number),
      }));
      return [...invalid, ...hollow];
    },
  };
}

function bothSidesOf(schema: Schema<unknown>): { jsonSchema: JsonSchema; validator: StandardSchemaV1 } {
  try {
    if (!('~standard' in schema)) return { jsonSchema: schema, validator: z.fromJSONSchema(schema) };
    const standard = schema as StandardSchemaV1 & StandardJSONSchemaV1;
    if (!standard['~standard'].jsonSchema) throw new Error('Its library gives no JSON Schema. Zod does from 4.2.');
    return { jsonSchema: standard['~standard'].jsonSchema.input({ target: 'draft-2020-12' }), validator: standard };
  } catch (error) {
    throw new DroverError('bad-migration', `An answer's schema cannot be used. ${messageOf(error)}`);
  }
}

/** What a schema lets through and a reader would not: empty text, invented fields, and files that do not exist. */
function walk(
  value: unknown,
  given: unknown,
  path: Path,
  scene: { root: JsonSchema; files: readonly string[] },
): Flaw[] {
  const schema = shapeFor(value, given, scene.root);
  if (!schema) return [];
  if (typeof value === 'string') {
    const listed = schema.enum !== undefined || schema.const !== undefined || schema.minLength === 0;
    if (PLACEHOLDER.test(value) && !listed) return [{ path, message: 'It is empty, or a placeholder.' }];
    if (MASK.test(value)) return [{ path, message: 'It holds a secret.' }];
    const invented = schema.format === 'repo-file' && !scene.files.includes(value);
    return invented ? [{ path, message: 'The repository has no such file.' }] : [];
  }
  if (Array.isArray(value)) {
    return value.flatMap((item, index) =>
      walk(item, schema.prefixItems?.[index] ?? schema.items, [...path, index], scene),
    );
  }
  if (!isContainer(value)) return [];
  const { properties = {}, additionalProperties, patternProperties, required = [] } = schema;
  const open = Boolean(
    additionalProperties || patternProperties || (!schema.properties && additionalProperties !== false),
  );
  return Object.entries(value).flatMap(([key, inner]) => {
    const known = Object.hasOwn(properties, key);
    const flaws = walk(inner, known ? properties[key] : additionalProperties, [...path, key], scene);
    // An optional field that was left blank is one that was left out.
    const blank = known && !required.includes(key) && flaws.length > 0 && PLACEHOLDER.test(String(inner));
    if ((known || open) && !blank) return flaws;
    delete value[key];
    return [];
  });
}

/** Follows a reference, and picks the one alternative of the value's type and tags. With several, nothing more is checked. */
function shapeFor(value: unknown, given: unknown, root: JsonSchema): JsonSchema | undefined {
  if (!isContainer(given)) return undefined;
  const { $ref, anyOf, oneOf, allOf } = given as JsonSchema;
  const target = $ref
    ?.split('/')
    .slice(1)
    .reduce<unknown>((at, key) => (isContainer(at) ? at[key] : undefined), root);
  if ($ref) return target === given ? undefined : shapeFor(value, target, root);
  const options = (anyOf ?? oneOf)?.map((option) => shapeFor(value, option, root));
  if (!options) return allOf ? undefined : (given as JsonSchema);
  const hasItsTags = ({ properties = {} }: JsonSchema): boolean =>
    Object.entries(properties).every(
      ([key, field]) =>
        !isContainer(field) || !('const' in field) || (isContainer(value) && value[key] === field.const),
    );
  const type = Array.isArray(value) ? 'array' : typeof value;
  const fitting = options.filter((option) => option?.type === type && hasItsTags(option));
  return fitting.length === 1 ? fitting[0] : undefined;
}
