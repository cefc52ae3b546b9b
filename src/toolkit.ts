// Building blocks for migrations. Unstable: a later release may change them.
export { PIN_GLOBS, planPins } from './ecosystems/node/pins/index.ts';
