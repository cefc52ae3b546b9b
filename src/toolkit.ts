// Building blocks for migrations. Unstable: a later release may change them.

export * as yaml from 'yaml';
export { z } from 'zod';
export type { DependencyChange, Installed, PackageFile, Release } from './ecosystems/dependencies.ts';
export * as jvm from './ecosystems/java/edit/index.ts';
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
export { namesCalledAtLoad } from './graph/at-load.ts';
export { reachedFrom } from './graph/components.ts';
export { isDeclaration, isSource, isStylesheet, isTypeScript } from './graph/file-kinds.ts';
export { type Graph, type Link, type Resolution, targetOf } from './graph/graph.ts';
export { type Load, loadsIn } from './graph/loads.ts';
export { declaredBy, isFunction, namesIn, rootOf, unwrapped } from './graph/names.ts';
export { needsOf } from './graph/plan/needs.ts';
export { type Origin, Origins, type Role } from './graph/plan/origins.ts';
export { describeCut, type Move, type Plan, planMoves } from './graph/plan/plan.ts';
export {
  dottedName,
  emit,
  lineAt,
  type Node,
  type Program,
  parse,
  programOf,
  SyntaxProblem,
  stringOf,
  walk,
} from './graph/syntax.ts';
export { type Probe, probeSchema } from './integrations/probes/probe.ts';
export type { RowKind } from './migration/definition.ts';
export type { Gates } from './migration/gates.ts';
export { MAX_REQUESTS } from './migration/gates-schema.ts';
export { type DependencyMove, moveDependencies } from './migration/move-dependencies.ts';
export { checked } from './migration/options.ts';
export { changedSinceBase, folderOf, graphOf } from './migration/repo-tools.ts';
export { hasAgent, recordAnswer } from './migration/step-context.ts';
export { DroverError } from './model/errors.ts';
export { awaiting, Interrupted, type Outcome } from './model/outcome.ts';
export { isWithin } from './model/paths.ts';
export type { Blocker, Layer, Outlook, PlacedRow, PlanNews } from './model/plan.ts';
export { ownersOf, STATUSES } from './model/row.ts';
export type { Service, ServiceRequest } from './model/run-time.ts';
export { shellWord } from './model/shell-word.ts';
export { detailsOf, reasonOf, summaryOf, tableOf } from './scan/markdown.ts';
export { type ScanOptions, scanOptionsSchema } from './scan/options.ts';
export type { DependencyReport, ScanReport } from './scan/report.ts';
export { type Planning, planningOf } from './stages/planning.ts';
