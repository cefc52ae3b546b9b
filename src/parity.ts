export { assertParity, type Comparison, compare, type Difference, type ParityOptions } from './parity/compare.ts';
export type { Hints } from './parity/inputs.ts';
