import { EDITED_FORMATS } from './formats/all.ts';
import { LOCKFILE_GLOBS } from './lockfile-engines.ts';

export { findOldNode } from './old-node.ts';
export { planPins } from './plan.ts';

/** Covers every file that `planPins` may edit. Match with picomatch and `dot: true`. */
export const PIN_GLOBS: readonly string[] = [...EDITED_FORMATS.flatMap((format) => format.globs), ...LOCKFILE_GLOBS];
