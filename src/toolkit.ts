// Building blocks for migrations. Unstable: a later release may change them.

export { z } from 'zod';
export type { DependencyChange, Installed, PackageFile, Release } from './ecosystems/dependencies.ts';
export { getJson, setJson } from './ecosystems/node/edit-json.ts';
export { type Script, scriptsIn, scriptsOfGates, writeScripts } from './ecosystems/node/edit-scripts.ts';
export { matchingLines } from './ecosystems/node/matching-lines.ts';
export { asFix } from './ecosystems/node/packages/dependencies/as-fix.ts';
export { movedRange, type Remedy, remediesFor, runsOn } from './ecosystems/node/packages/dependencies/remedies.ts';
export { findOldNode, PIN_GLOBS, planPins } from './ecosystems/node/pins/index.ts';
export {
  Edits,
  givenTo,
  type Helper,
  presenceAt,
  type RemovedApi,
  referencesTo,
  removedUses,
  replaceUses,
  type Source,
  type Spot,
  type Syntax,
  sourceRule,
  syntax,
  valuesOf,
} from './ecosystems/node/source/index.ts';
