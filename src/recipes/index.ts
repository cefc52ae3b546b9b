export { type NodeUpgradeOptions, nodeUpgrade } from './node-upgrade/index.ts';
