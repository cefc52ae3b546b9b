import { repoFiles } from '../migration/repo-files.ts';
import { done } from '../model/outcome.ts';
import { adoptedBy, branchOf } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { fateOf } from './forge/fate.ts';
import { findsOwners } from './owners.ts';
import { waitWhilePaused } from './rollout/breaker.ts';
import type { Services } from './services.ts';
import { servicesFor } from './services-for.ts';
import { toolchainBefore, verifierFor } from './verifier-for.ts';

export function baselineStage(all: Services): Stage {
  return defineStage({
    name: 'baseline',
    picks: { status: 'queued' },
    writes: ['status', 'base', 'baseline', 'eyesight', 'pr', 'branch', 'owners'],
    async run(row, context) {
      if (adoptedBy(row)) return done();
      const services = servicesFor(all, row);
      const { lookout, workspace, migration } = services;
      const { signal } = context;
      const paused = await waitWhilePaused(services, row, context.board);
      if (paused && !row.pr) return paused;
      const view = await lookout.look(row, signal);
      const fate = await fateOf(services, { ...row, base: undefined }, view, signal);
      // A pull request that was closed before this board began is followed from now on, in case it is reopened.
      if (fate) return done(fate.pr?.closed ? { ...fate, branch: branchOf(row) } : fate);
      if (paused) return paused;
      const { base } = view;
      if (!base) {
        return done({
          status: 'skipped',
          reason: { code: 'empty-repository', message: 'The repository has no commits.' },
        });
      }
      // Saved first, so that a row which gets stuck here starts again by itself once the repository is mended.
      await context.save({ base, owners: row.owners !== undefined && findsOwners(all) ? null : undefined });
      const mirror = workspace.mirror(row.target, signal);
      await mirror.fetch(base.commit);

      const { applies } = migration;
      const verdict = applies
        ? await workspace.withCheckout({ mirror, signal, ...base }, async (checkout) =>
            applies(repoFiles(checkout, row)),
          )
        : true;
      if (verdict !== true) {
        const message = verdict || 'The migration does not apply here.';
        return done({ status: 'skipped', reason: { code: 'no-change', message } });
      }
      const verifier = verifierFor(services, { ...row, base }, context);
      const { baseline, eyesight } = await verifier.baseline(base.commit, toolchainBefore(migration));
      return done({ status: 'baselined', baseline, eyesight });
    },
  });
}
