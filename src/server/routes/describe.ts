import type { z } from '@hono/zod-openapi';
import { failure } from '../shapes/common.ts';

interface Json<Schema> {
  description: string;
  required: true;
  content: { 'application/json': { schema: Schema } };
}

type Described<Schema> = Omit<Json<Schema>, 'required'>;

export function json<Schema extends z.ZodType>(schema: Schema, description: string): Described<Schema> {
  return { description, content: { 'application/json': { schema } } };
}

export function jsonBody<Schema extends z.ZodType>(schema: Schema): Omit<Json<Schema>, 'description'> {
  return { required: true, content: { 'application/json': { schema } } };
}

export function textOf(type: string, description: string) {
  return { description, content: { [type]: { schema: { type: 'string' as const } } } };
}

export const REFUSED = {
  '4XX': json(failure, 'Refused: 400 malformed, 401 no valid token, 403 not allowed, 404, 413 too large, 422, 429.'),
};
