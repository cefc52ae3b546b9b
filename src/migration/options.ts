import { z } from 'zod';
import { DroverError } from '../model/errors.ts';

export const callable = z.custom((value) => typeof value === 'function', 'Expected a function');
export const text = z.string().trim().min(1);

export const common = {
  prompt: z.custom((value) => typeof value === 'function' || text.safeParse(value).success, 'Expected a prompt'),
  step: { touches: z.array(text).optional(), validate: z.array(callable).optional() },
};

/** A migration is loaded without a type check, so a misspelt option would otherwise be dropped in silence. */
export function checked(what: string, schema: z.ZodType, value: unknown): void {
  const { error } = schema.safeParse(value);
  if (error) throw new DroverError('bad-migration', `${what} is not valid.\n${z.prettifyError(error)}`);
}
