import { mergeLocally } from '../forges/local/merge.ts';
import { done, later, type Outcome, review } from '../model/outcome.ts';
import { cellsOf, type Row } from '../model/row.ts';
import { defineStage, type Stage, type StageContext } from '../model/stage.ts';
import { withheld } from './clearance.ts';
import { landed } from './forge/fate.ts';
import { mergeOnForge } from './forge/merge-on-forge.ts';
import { isGreenTwice } from './merge-policy.ts';
import { proposalOf } from './proposal-of.ts';
import { giveBackTurn, waitToMerge } from './rollout/turns.ts';
import type { Services } from './services.ts';
import { servicesFor } from './services-for.ts';

const LEASE_WAIT_MS = 250;
/** The git of a run that was killed may still be finishing the merge. */
const LOCK_PATIENCE_MS = 10_000;

export function mergeStage(all: Services): Stage {
  const startedAt = Date.now();
  return defineStage({
    name: 'merge',
    picks: { status: 'green', risk: { not: null } },
    writes: ['status', 'merging', 'pr'],
    publishes: true,
    async run(row, context) {
      if (!isGreenTwice(row)) return done({ status: 'queued' });
      const services = servicesFor(all, row);
      const hosted = services.hosts.of(row.target);
      const outcome = await (hosted
        ? mergeOnForge(services, hosted, row, context)
        : mergeWithoutForge(services, row, context, startedAt));
      if (outcome.type === 'review') await giveBackTurn(row, context);
      return outcome;
    },
  });
}

async function mergeWithoutForge(
  services: Services,
  row: Row,
  context: StageContext<'merging'>,
  startedAt: number,
): Promise<Outcome<'status' | 'reason' | 'merging' | 'pr'>> {
  // A merge that has begun was already allowed, and is finished whatever this run's flags are.
  const held =
    !row.merging && ((await withheld(services, row, context)) ?? (await waitToMerge(services, row, context)));
  if (held) return held;
  if (!(await context.board.lease(`repository:${row.target}`))) {
    return later(LEASE_WAIT_MS, 'Another row is merging into this repository.');
  }
  let { merging } = row;
  const result = await mergeLocally(await proposalOf(services, row, context), {
    recorded: row.merging,
    async record(commit) {
      await context.save({ merging: commit });
      merging = commit;
    },
  });
  if (result.type === 'merged') return done(landed(cellsOf(row, 'pr').pr, String(merging)));
  // What moved may be this very merge, by a run that was killed. `sync` and `refresh` find out.
  if (result.type === 'moved') return done({ status: 'open' });
  const mayBeOurs = row.merging && Date.now() < startedAt + LOCK_PATIENCE_MS;
  if (mayBeOurs && result.question.code === 'repository-locked') return later(LEASE_WAIT_MS, result.question.message);
  // Only a lock can stop git after it has written files. Otherwise the next attempt needs its own leave.
  const untouched = !row.merging && result.question.code !== 'repository-locked';
  return review(result.question, { merging: untouched ? null : undefined });
}
