import { done } from '../model/outcome.ts';
import { STATUSES } from '../model/row.ts';
import type { Deploy } from '../model/run-time.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { deploymentIn, finishTeardown, leaseOf } from './deployments.ts';
import type { Services } from './services.ts';
import { meansToDeploy } from './verifier-for.ts';

/** A run that was killed has left a deployment up, and its row may never come to deploy again. */
export function teardownStage(services: Services, deploy: Deploy): Stage {
  return defineStage({
    name: 'teardown',
    picks: { status: STATUSES },
    writes: [],
    async run(row, { board }) {
      const means = meansToDeploy(services, deploy, board);
      // Whoever else holds the lease tears it down first, or deploys nothing.
      if ((await deploymentIn(means))?.row === row.id && (await board.lease(leaseOf(deploy))))
        await finishTeardown(means);
      return done();
    },
  });
}
