import type { Row, Status } from './row.ts';

type Scalar = string | number | boolean;

/** A value, any of several, `null` for an empty cell, or `{ not: null }` for a filled one. */
export type Condition = Scalar | readonly Scalar[] | null | { not: null };

export interface Picks {
  status: Status | readonly Status[];
  [cell: string]: Condition;
}

export function matches(picks: Picks, row: Row): boolean {
  return Object.entries(picks).every(([cell, condition]) => holds(condition, row[cell] ?? null));
}

function holds(condition: Condition, value: unknown): boolean {
  if (Array.isArray(condition)) return condition.includes(value);
  if (condition !== null && typeof condition === 'object') return value !== null;
  return value === condition;
}
