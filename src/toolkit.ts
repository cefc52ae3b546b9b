// Building blocks for migrations. Unstable: a later release may change them.
export { PIN_GLOBS, planPins } from './ecosystems/node/pins/index.ts';
export {
  Edits,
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
} from './ecosystems/node/source/index.ts';
