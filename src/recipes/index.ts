export { type CiToActionsOptions, ciToActions } from './ci-to-actions/index.ts';
export { type DependencyScanOptions, dependencyScan } from './dependency-scan/index.ts';
export { type ExtractModulesOptions, extractModules } from './extract-modules/index.ts';
export { type Micronaut4Options, micronaut4 } from './micronaut-4/index.ts';
export { type NodeUpgradeOptions, nodeUpgrade } from './node-upgrade/index.ts';
export { repairCi } from './repair-ci/index.ts';
