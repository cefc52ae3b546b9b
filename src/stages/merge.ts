import { done, later, review } from '../model/outcome.ts';
import { defineStage, type Stage } from '../model/stage.ts';
import { isGreenTwice, questionBeforeMerge } from './merge-policy.ts';
import { proposalOf, type Services } from './services.ts';

/** Any write to the row ends this wait sooner. */
const CELL_WAIT_MS = 3600_000;
const LEASE_WAIT_MS = 250;
/** The git of a run that was killed may still be finishing the merge. */
const LOCK_PATIENCE_MS = 10_000;

export function mergeStage(services: Services): Stage {
  const required = (services.migration.stages ?? []).flatMap((stage) => stage.requiredForMerge ?? []);
  const startedAt = Date.now();
  return defineStage({
    name: 'merge',
    picks: { status: 'green', risk: { not: null } },
    writes: ['status', 'merging'],
    publishes: true,
    async run(row, context) {
      if (!isGreenTwice(row)) return done({ status: 'queued' });
      // A merge that has begun was already allowed, and is finished whatever this run's flags are.
      if (!row.merging) {
        const missing = required.filter((cell) => row[cell] === undefined);
        if (missing.length > 0) return later(CELL_WAIT_MS, `Waiting for ${missing.join(', ')}.`);
        const refusing = required.filter((cell) => !row[cell]);
        const objection = { code: 'required-cell', message: `${refusing.join(', ')} says no.`, recheck: true };
        const question = [refusing.length > 0 ? objection : undefined, questionBeforeMerge(row, services.policy)].find(
          (asked) => asked && !context.approved(asked),
        );
        if (question) return review(question);
      }
      if (!(await context.board.lease(`repository:${row.target}`))) {
        return later(LEASE_WAIT_MS, 'Another row is merging into this repository.');
      }
      const result = await services.forge.merge(await proposalOf(services, row, context), {
        recorded: row.merging,
        record: (commit) => context.save({ merging: commit }),
      });
      if (result.type === 'merged') return done({ status: 'merged' });
      // What moved may be this very merge, by a run that was killed. `sync` and `refresh` find out.
      if (result.type === 'moved') return done({ status: 'open' });
      const mayBeOurs = row.merging && Date.now() < startedAt + LOCK_PATIENCE_MS;
      if (mayBeOurs && result.question.code === 'repository-locked')
        return later(LEASE_WAIT_MS, result.question.message);
      return review(result.question);
    },
  });
}
