import { done } from '../model/outcome.ts';
import { branchOf, cellsOf } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { hasLanded } from './landed.ts';
import { hasNewProspects } from './prospects.ts';
import { FORGE_POLL_MS, type Services } from './services.ts';

/** Evidence holds for one base. A stuck row starts again too, as the new commit, or a new agent, may mend it. */
export function refreshStage(services: Services): Stage {
  return defineStage({
    name: 'refresh',
    picks: { status: ['baselined', 'verified', 'open', 'review', 'stuck'], base: { not: null } },
    writes: ['status'],
    everyMs: FORGE_POLL_MS,
    async run(row, { signal }) {
      const known = cellsOf(row, 'base').base;
      const { base } = await services.forge.inspect(row.target, branchOf(row), signal);
      if (base?.commit === known.commit && base.branch === known.branch) {
        return (await hasNewProspects(services, row)) ? done({ status: 'queued' }) : done();
      }
      return done({ status: base && (await hasLanded(services, row, base.commit, signal)) ? 'merged' : 'queued' });
    },
  });
}
