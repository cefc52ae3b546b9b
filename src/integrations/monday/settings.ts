import { z } from 'zod';
import { OWN_CELLS } from '../../board/steering.ts';
import { IDENTITY_FIELDS } from '../../model/row.ts';

export interface MondaySettings {
  /** The number in the board's address. */
  board: number | string;
  /** Further cells to show, and to let people set. */
  cells?: readonly string[];
  /** The email addresses or user ids of those whose edits count, or `false` for nobody's. By default everybody's. */
  steer?: boolean | readonly (string | number)[];
  /** How long to rest between passes. */
  everySeconds?: number;
}

const TAKEN = ['status', 'risk', 'owners', ...OWN_CELLS, ...IDENTITY_FIELDS];

const id = (message: string): z.ZodType =>
  z.union([z.int().positive(message), z.string().regex(/^[1-9]\d{0,19}$/, message)], message);

const cell = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,63}$/, "Expected a cell's name")
  .refine((name) => !TAKEN.includes(name), "Expected a further cell: this one is shown already, or is Drover's own");

const PEOPLE = 'Expected false, or a list of email addresses and user ids';

export const mondaySchema = z.strictObject({
  board: id("Expected the number in the board's address"),
  cells: z.array(cell).max(20).optional(),
  steer: z.union([z.boolean(), z.array(z.union([z.email(PEOPLE), id(PEOPLE)], PEOPLE))], PEOPLE).optional(),
  everySeconds: z.number().min(1).max(86_400).optional(),
});
