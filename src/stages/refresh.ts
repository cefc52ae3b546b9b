import { done } from '../model/outcome.ts';
import { adoptedBy, cellsOf } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { fateOf } from './forge/fate.ts';
import { hasNewProspects } from './prospects.ts';
import type { Services } from './services.ts';
import { servicesFor } from './services-for.ts';

/** Evidence holds for one base. A stuck row starts again too, as the new commit, or a new agent, may mend it. */
export function refreshStage(services: Services): Stage {
  return defineStage({
    name: 'refresh',
    picks: { status: ['baselined', 'verified', 'open', 'green', 'review', 'stuck'], base: { not: null } },
    writes: ['status', 'pr'],
    everyMs: services.pollMs,
    async run(row, { signal }) {
      // A merge that has begun is for `merge` to finish or to give up.
      if (row.status === 'green' && row.merging) return done();
      const known = cellsOf(row, 'base').base;
      const view = await services.lookout.look(row, signal);
      // Somebody else's pull request is theirs to keep up to date.
      if (adoptedBy(row) || (view.base?.commit === known.commit && view.base.branch === known.branch)) {
        return (await hasNewProspects(servicesFor(services, row), row)) ? done({ status: 'queued' }) : done();
      }
      return done((await fateOf(services, row, view, signal)) ?? { status: 'queued' });
    },
  });
}
