export { Edits, type Helper } from './edits.ts';
export { presenceAt } from './feature-tests.ts';
export { referencesTo } from './references.ts';
export { type RemovedApi, removedUses } from './removed-uses.ts';
export { replaceUses } from './replace-uses.ts';
export type { Source } from './source.ts';
export { type Spot, sourceRule } from './source-rule.ts';
export type { Syntax } from './syntax.ts';
export * as syntax from './syntax.ts';
