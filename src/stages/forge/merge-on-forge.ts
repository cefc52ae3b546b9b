import { ForgeBusy, type PullRequest } from '../../forges/forge.ts';
import type { Hosted } from '../../forges/hosts.ts';
import type { Problem } from '../../model/errors.ts';
import { awaiting, done, later, type Outcome, review } from '../../model/outcome.ts';
import { cellsOf, type Row } from '../../model/row.ts';
import type { StageContext } from '../../model/stage.ts';
import { squashMessage } from '../../workspace/squash-message.ts';
import { withheld } from '../clearance.ts';
import { proposalOf } from '../proposal-of.ts';
import { waitToMerge } from '../rollout/turns.ts';
import type { Services } from '../services.ts';
import { markReady } from './draft.ts';
import { fateOf, MERGE_ASKED } from './fate.ts';
import type { View } from './lookout.ts';
import { beforeQueueingAgain, isInQueue } from './merge-queue.ts';
import { fingerprints, noteSeen } from './seen.ts';

type Written = 'status' | 'reason' | 'merging' | 'pr';
type Context = StageContext<'merging' | 'pr'>;

const LEASE_WAIT_MS = 250;
const AGAIN = 'Drover tries again when the pull request changes, or after: drover approve {row}';

/** Asks the forge to merge exactly the commit that was verified. The forge's own rules have the last word. */
export async function mergeOnForge(
  services: Services,
  hosted: Hosted,
  row: Row,
  context: Context,
): Promise<Outcome<Written>> {
  const { forge, repository } = hosted;
  const { lookout, migration, pollMs } = services;
  const { head, pr, base, checks } = cellsOf(row, 'head', 'pr', 'base', 'checks');
  if (!pr.number || !checks.ci) return done({ status: 'queued' });
  const view = await (row.merging ? lookout.lookAfresh(row, context.signal) : lookout.look(row, context.signal));
  const fate = await fateOf(services, row, view, context.signal);
  if (fate) return done(fate);
  const { pull } = view;
  const inQueue = awaiting('world', pollMs, 'It is in the merge queue.');
  if (await isInQueue(services, row, view, context)) return inQueue;
  if (!pull || !isAsVerified(row, view)) return done({ status: 'queued' });

  const reviews = await forge.reviews(repository, pull.number, head);
  const see = (code: string, now: PullRequest): Promise<void> =>
    noteSeen(services, row, {
      ...{ code, resumeAt: 'green', checks: checks.ci?.fingerprint },
      ...{ reviews: fingerprints.reviews(reviews), pull: fingerprints.pull(now) },
    });
  /** No approval overrules the forge. It only has Drover ask again. */
  async function refused({ code, message, next = AGAIN }: Problem, now: PullRequest): Promise<Outcome<Written>> {
    await see(code, now);
    return review({ code, message, next, recheck: true, waivable: false }, { merging: null });
  }

  const dropped = await beforeQueueingAgain(services, row);
  if (dropped && !context.approved(dropped)) return review(dropped, { merging: null });
  // The forge did not merge it, so what allowed the attempt must allow the next one too.
  if (row.merging) await context.save({ merging: null });
  if (pull.base !== base.branch) {
    return refused(
      { code: 'retargeted', message: `It was verified on ${base.branch}, and now goes into ${pull.base}.` },
      pull,
    );
  }
  const readied = await markReady(services, hosted, row, pull);
  if (readied) return done({ status: 'open', pr: readied });
  // What CI said of a draft may not be all that it has to say.
  if (checks.ci.draft && !pull.draft) return done({ status: 'open' });
  const sameChecks = async (): Promise<boolean> =>
    fingerprints.checks(await forge.ci.checks(repository, head)) === checks.ci?.fingerprint;
  if (!(await sameChecks())) return done({ status: 'open' });
  const held = await withheld(services, row, context, reviews);
  if (held?.type === 'review') await see(held.question.code, pull);
  if (held) return held;
  if (pull.draft)
    return refused({ code: 'draft', message: 'It is a draft.', next: 'Mark it ready, and Drover merges it' }, pull);
  const wait = await waitToMerge(services, row, context);
  if (wait) return wait;
  if (!(await context.board.lease(`repository:${row.target}`))) {
    return later(LEASE_WAIT_MS, 'Another row is merging into this repository.');
  }

  // A judge may have taken minutes, and a forge checks only the head.
  const { mirror, branch } = await proposalOf(services, row, context);
  const { title, message } = await squashMessage(mirror, { base: base.commit, head, branch });
  const sameReviews =
    fingerprints.reviews(await forge.reviews(repository, pull.number, head)) === fingerprints.reviews(reviews);
  const last = sameReviews && (await sameChecks()) && (await lookout.lookAfresh(row, context.signal));
  if (!last || !isAsVerified(row, last) || last.pull?.base !== base.branch || last.pull.draft)
    return done({ status: 'open' });
  await context.save({ merging: head });
  await services.board.notebook(row.id).write(MERGE_ASKED, { head, base: base.commit });
  lookout.forget(row);
  const answer = await forge.merge(repository, {
    number: pull.number,
    head,
    title,
    message,
    method: migration.merge?.method,
  });
  switch (answer.type) {
    case 'queued':
      await context.save({ pr: { ...pr, queued: { at: new Date().toISOString() } } });
      return inQueue;
    case 'refused':
      return refused(answer.problem, (await lookout.lookAfresh(row, context.signal)).pull ?? pull);
    case 'computing':
      throw new ForgeBusy('The forge is still working out whether it can merge.');
    case 'moved':
      // The pull request may only lag behind its branch. If not, the next look shows what has moved.
      throw new ForgeBusy('The forge shows another head than the one that was verified.');
    case 'merged': {
      const merged = await fateOf(services, row, await lookout.lookAfresh(row, context.signal), context.signal);
      if (merged) return done(merged);
      throw new ForgeBusy('The forge has yet to show the merge.');
    }
  }
}

function isAsVerified(row: Row, { base, head, pull }: View): boolean {
  const sameBase = base?.commit === row.base?.commit && base?.branch === row.base?.branch;
  return sameBase && head === row.head && pull?.state === 'open' && pull.number === row.pr?.number;
}
