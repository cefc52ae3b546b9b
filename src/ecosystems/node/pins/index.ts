import { EDITED_FORMATS } from './formats/all.ts';
import { LOCKFILE_GLOBS } from './lockfile-engines.ts';

export { findOldNode, type OldNode } from './old-node.ts';
export type { PinSource } from './pin.ts';
export { type PinPlan, planPins } from './plan.ts';

/** Covers every file that `planPins` may edit. Match with picomatch and `dot: true`. */
export const PIN_GLOBS: readonly string[] = [...EDITED_FORMATS.flatMap((format) => format.globs), ...LOCKFILE_GLOBS];
