import type { Reviews } from '../forges/forge.ts';
import { isFromTicket, ticketOf } from '../integrations/linear/ticket.ts';
import { kindOf, requiredCellsOf } from '../migration/definition.ts';
import { verdictOn } from '../migration/judge.ts';
import { paragraphs, quoted } from '../migration/prompts.ts';
import { later, type Outcome, type Question, review } from '../model/outcome.ts';
import { cellsOf, ownersOf, type Row, revertedBy, saysNo } from '../model/row.ts';
import { doubtBeforeMerge, mergeQuestion } from './merge-policy.ts';
import { proposalOf } from './proposal-of.ts';
import { noteCall } from './rollout/shadow.ts';
import type { Services } from './services.ts';
import { type SupervisedContext, supervisorFor } from './supervisor.ts';

/** Any write to the row ends this wait sooner. */
const CELL_WAIT_MS = 3600_000;
const CRITERION =
  'The diff does what the task says, and nothing else. Nothing in it would make a careful reviewer hesitate.';

/** What keeps a green row from merging, short of the calendar. With no forge there are no `reviews`. */
export async function withheld(
  services: Services,
  row: Row,
  context: SupervisedContext,
  reviews?: Reviews,
): Promise<Outcome<never> | undefined> {
  const { rollout } = services.migration;
  const required = requiredCellsOf(services.migration);
  const missing = required.filter((cell) => row[cell] === undefined);
  if (missing.length > 0) return later(CELL_WAIT_MS, `Waiting for ${missing.join(', ')}.`);
  const refusing = required.filter((cell) => saysNo(row[cell]));
  const requesters = reviews?.changesRequestedBy ?? [];
  const objection = [
    refusing.length > 0 && { code: 'required-cell', message: `${refusing.join(', ')} says no.`, recheck: true },
    requesters.length > 0 && {
      code: 'changes-requested',
      message: `${requesters.join(', ')} asked for changes.`,
      recheck: true,
    },
  ].find((asked) => asked && !context.approved(asked));

  const question = revertedBy(row)
    ? await beforeRevert(services, row)
    : await byPolicy(services, row, context, reviews);
  if (rollout?.shadow) {
    const shadow = mergeQuestion(row, 'shadow', 'I would merge this. Shadow mode merges nothing.');
    // Whether Drover would merge is not changed by a person's approval, and is held against it.
    await noteCall(services, row, objection || question, context.approved(shadow));
    const next = 'Merge or close it yourself. See how often people agree: drover shadow';
    return review(objection || { ...(question ?? shadow), next, waivable: false });
  }
  const open = objection || (question && !context.approved(question) && question);
  return open ? review(open) : undefined;
}

async function byPolicy(
  services: Services,
  row: Row,
  context: SupervisedContext,
  reviews: Reviews | undefined,
): Promise<Question | undefined> {
  const { policy, migration } = services;
  const { review: reader, requireOwner } = migration.merge ?? {};
  // What somebody has added to an urgent row is weighed like any change.
  if (kindOf(migration, row)?.urgent && cellsOf(row, 'change').change.findings.length === 0) return undefined;
  const doubt = doubtBeforeMerge(row, policy.maxRisk);
  if (doubt) return doubt;
  if (requireOwner && ownersOf(row).length === 0) {
    const next = 'Name one: drover set {row} owners=@team. Or merge it without: drover approve {row}';
    return { ...mergeQuestion(row, 'no-owner', 'The migration requires an owner, and none was found.'), next };
  }
  // Gates show that nothing broke, and not that whoever wrote the ticket was entitled to the change.
  const isUnvouched = isFromTicket(row) && !migration.linear?.mergeUnreviewed;
  if ((reader === 'always' || isUnvouched) && !reviews?.approvedBy.length) {
    const why = isUnvouched
      ? 'A ticket asked for this change, so a person reviews it.'
      : 'The migration wants a person to review every change.';
    const asked = mergeQuestion(row, 'human-review', why);
    return reviews ? { ...asked, next: 'Approve the pull request, or: drover approve {row}' } : asked;
  }
  if (!policy.autoMerge && !migration.rollout?.shadow) {
    const next = 'Run the migration again with --auto-merge. For this row alone, first: drover approve {row}';
    return { ...mergeQuestion(row, 'auto-merge-off', 'It is safe to merge, and --auto-merge was not given.'), next };
  }
  // No judge is paid for what a person has decided.
  const decided = context.approved(mergeQuestion(row, 'judge-review')) && !migration.rollout?.shadow;
  return reader === 'judge' && !decided ? byJudge(services, row, context) : undefined;
}

async function byJudge(services: Services, row: Row, context: SupervisedContext): Promise<Question | undefined> {
  const { name, title = name, description, steps } = services.migration;
  const supervisor = supervisorFor(services, row, context, cellsOf(row, 'evidence').evidence.toolchain.node, 'merge');
  const agent = supervisor.judge ?? supervisor.agents.at(-1);
  if (!agent)
    return mergeQuestion(row, 'judge-review', 'The migration wants a judge to review the diff, and has none.');
  const { mirror, base, head } = await proposalOf(services, row, context);
  const [before = '', after = ''] = await mirror.treesOf(base.commit, head);
  const ticket = ticketOf(row);
  const task = paragraphs(
    title,
    description,
    ticket && quoted('The ticket that asks for it', `${ticket.title}\n\n${ticket.description}`),
    steps.map((step) => `- ${step.name}`).join('\n'),
    'Mend whatever that breaks.',
  );
  const { verdict, reason } = await verdictOn(supervisor, {
    agent,
    task,
    before,
    after,
    step: 'review',
    criterion: CRITERION,
  });
  if (verdict === 'pass') return undefined;
  return mergeQuestion(
    row,
    'judge-review',
    `${verdict === 'fail' ? 'A judge objects to the diff.' : 'The judge gave no verdict.'} ${reason}`,
  );
}

/** A revert goes back to what ran before, so it is not weighed like a change. Only what people added to it is. */
async function beforeRevert({ board, policy }: Services, row: Row): Promise<Question | undefined> {
  const { revertOrder } = (await board.row(Number(revertedBy(row)))).row;
  if (!revertOrder?.merges)
    return mergeQuestion(row, 'revert-proposed', `A revert is ready. ${revertOrder?.why ?? ''}`);
  return cellsOf(row, 'change').change.findings.length > 0 ? doubtBeforeMerge(row, policy.maxRisk) : undefined;
}
