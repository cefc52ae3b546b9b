import { DroverError } from '../model/errors.ts';
import type { Stage } from '../model/stage.ts';
import { investigateStage } from './after/investigate.ts';
import { releasedStage } from './after/released.ts';
import { revertStage } from './after/revert.ts';
import { watchStage } from './after/watch.ts';
import { baselineStage } from './baseline.ts';
import { checksStage } from './checks.ts';
import { adoptStage } from './ci/adopt.ts';
import { labelsStage } from './ci/labels.ts';
import { aside, patient } from './forge/patience.ts';
import { mergeStage } from './merge.ts';
import { migrateStage } from './migrate.ts';
import { findsOwners, ownersStage } from './owners.ts';
import { withPlanning } from './planning.ts';
import { proposeStage } from './propose.ts';
import { reconsiderStage } from './reconsider.ts';
import { refreshStage } from './refresh.ts';
import { reportStage } from './report/index.ts';
import { risk } from './risk.ts';
import { wavesStage } from './rollout/waves.ts';
import type { Services } from './services.ts';
import { syncStage } from './sync.ts';
import { teardownStage } from './teardown.ts';
import { unblock } from './unblock.ts';
import { withdrawStage } from './withdraw.ts';

/** No added stage may have one of these names. Any other of Drover's own stages gives way, so that adding one breaks nobody. */
const RESERVED = ['sync', 'refresh', 'risk', 'unblock', 'baseline', 'migrate', 'propose', 'checks', 'merge'];

/** Where several stages pick a row, the first runs first: facts before work, and added stages before a row moves on. */
export function pipeline(services: Services): Stage[] {
  const { stages: added = [], rollout, watch, ci, gates } = services.migration;
  const names = [...RESERVED, ...added.map(({ name }) => name)];
  const twin = names.find((name, index) => names.indexOf(name) !== index);
  if (twin) throw new DroverError('bad-migration', `Two stages are named "${twin}".`, 'Rename yours.');
  const own = (wrap: typeof patient, ...stages: (Stage | false | undefined)[]): Stage[] =>
    stages.flatMap((stage) => {
      if (!stage) return [];
      const taken = added.some(({ name }) => name === stage.name);
      return wrap(services, taken ? { ...stage, name: `drover:${stage.name}` } : stage);
    });

  return [
    ...own(patient, syncStage(services), refreshStage(services), risk),
    ...own(
      aside,
      findsOwners(services) && ownersStage(services),
      gates?.deploy && teardownStage(services, gates.deploy),
    ),
    ...withPlanning(services, added),
    ...own(
      patient,
      unblock,
      reconsiderStage(services),
      adoptStage(services),
      baselineStage(services),
      migrateStage(services),
    ),
    ...own(patient, Boolean(rollout?.waves) && wavesStage(services)),
    ...own(patient, proposeStage(services), checksStage(services), mergeStage(services)),
    ...own(
      aside,
      withdrawStage(services),
      watch && watchStage(services, watch),
      revertStage(services),
      watch?.investigate && investigateStage(services, watch.investigate),
      services.tellsReleases && releasedStage(services),
      ci?.label !== undefined && labelsStage(services, ci.label),
      reportStage(services),
      // A row stays merged through an anomaly, so nothing would wake the report.
      watch && reportStage(services, 'report-anomaly', { health: 'anomaly' }),
    ),
  ];
}
