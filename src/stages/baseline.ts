import { repoFiles } from '../migration/repo-files.ts';
import { done } from '../model/outcome.ts';
import { branchOf } from '../model/row.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { hasLanded } from './landed.ts';
import { type Services, toolchainBefore, verifierFor } from './services.ts';

export function baselineStage(services: Services): Stage {
  const { forge, workspace, migration } = services;
  return defineStage({
    name: 'baseline',
    picks: { status: 'queued' },
    writes: ['status', 'base', 'baseline', 'eyesight'],
    async run(row, context) {
      const { signal } = context;
      const { base } = await forge.inspect(row.target, branchOf(row), signal);
      if (!base) {
        return done({
          status: 'skipped',
          reason: { code: 'empty-repository', message: 'The repository has no commits.' },
        });
      }
      if (await hasLanded(services, { ...row, base: undefined }, base.commit, signal))
        return done({ status: 'merged' });
      // Saved first, so that a row which gets stuck here starts again by itself once the repository is mended.
      await context.save({ base });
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
