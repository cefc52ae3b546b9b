import { DroverError } from '../model/errors.ts';
import type { Stage } from '../model/stage.ts';
import { baselineStage } from './baseline.ts';
import { checksStage } from './checks.ts';
import { mergeStage } from './merge.ts';
import { migrateStage } from './migrate.ts';
import { proposeStage } from './propose.ts';
import { refreshStage } from './refresh.ts';
import { risk } from './risk.ts';
import type { Services } from './services.ts';
import { syncStage } from './sync.ts';
import { unblock } from './unblock.ts';

/** Where several stages pick a row, the first runs first: facts before work, and added stages before a row moves on. */
export function pipeline(services: Services): Stage[] {
  const stages = [
    ...[syncStage(services), refreshStage(services), risk],
    ...(services.migration.stages ?? []),
    ...[unblock, baselineStage(services), migrateStage(services)],
    ...[proposeStage(services), checksStage(services), mergeStage(services)],
  ];
  const twin = stages.find(({ name }, index) => stages.findIndex((stage) => stage.name === name) !== index);
  if (twin) throw new DroverError('bad-migration', `Two stages are named "${twin.name}".`, 'Rename yours.');
  return stages;
}
