import type { NoteName } from '../../board/notebook.ts';
import { awaiting, done } from '../../model/outcome.ts';
import { adoptedBy } from '../../model/row.ts';
import { defineStage, type Stage } from '../../model/stage.ts';
import { fateOf } from '../forge/fate.ts';
import type { Services } from '../services.ts';
import { servicesFor } from '../services-for.ts';
import { verifierFor } from '../verifier-for.ts';

export const ADOPTED_BRANCH: NoteName = 'fact:adopted-branch';

/**
 * Puts somebody else's pull request where the second loop begins. Its head is the row's base and the change is empty,
 * so that all which Drover vets, measures and pushes from here on is its own repair.
 */
export function adoptStage(all: Services): Stage {
  return defineStage({
    name: 'adopt',
    picks: { status: 'queued', kind: 'repair' },
    writes: ['status', 'base', 'baseline', 'eyesight', 'change', 'evidence', 'branch', 'head', 'pr'],
    async run(row, context) {
      const services = servicesFor(all, row);
      const { signal, board } = context;
      const number = adoptedBy(row);
      if (!number) return done();
      const branch = row.branch ?? (await services.board.notebook(row.id).read<string>(ADOPTED_BRANCH));
      if (!branch) return awaiting('turn', services.pollMs, 'Its pull request has yet to be read.');
      const known = { address: row.target, published: '', ...row.pr, number };
      const view = await services.lookout.lookAfresh({ ...row, branch, pr: known }, signal);
      const fate = await fateOf(services, { ...row, pr: known }, view, signal);
      if (fate) return done(fate);
      const { pull, head } = view;
      if (pull?.number !== number || !head || branch === view.base?.branch) {
        const message = head && pull ? 'Drover pushes no repair to a default branch.' : `${branch} is gone.`;
        return done({ status: 'done', reason: { code: 'not-repairable', message } });
      }

      const base = { branch, commit: head };
      const pr = { address: pull.url, number, published: head, base: head };
      await context.save({ branch, pr, head, base });
      await services.workspace.mirror(row.target, signal).fetch(head);
      const { baseline, eyesight } = await verifierFor(services, { ...row, base }, context).baseline(head, {});
      const [nothing, commits] = [await board.attach(''), { base: head, head }];
      return done({
        ...{ status: 'open', baseline, eyesight },
        change: { ...commits, replaces: head, files: [], findings: [], repairs: [], bundle: nothing, diff: nothing },
        evidence: { ...commits, toolchain: baseline.toolchain, eyesight, regressed: false, gates: [], findings: [] },
      });
    },
  });
}
