import type { Dialect } from '../pin.ts';
import { parseTarget } from '../target.ts';
import { isRange, supportRange } from './range.ts';

/** Majors for which `@types/node` was never published. */
const UNPUBLISHED: readonly number[] = [21, 23];

/** A range of `@types/node`. Its minors are not Node's, so only `N.0.0` is sure to exist. */
export function typesRange(mode: 'replace' | 'widen'): Dialect {
  const dialect = supportRange(mode, ({ major }) =>
    parseTarget(`${major - (UNPUBLISHED.includes(major) ? 1 : 0)}.0.0`),
  );
  return (text) => (isRange(text) ? dialect(text) : undefined);
}
