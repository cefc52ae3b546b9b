import { clipLine } from '../../integrations/clip.ts';
import { commentIdFor } from '../../integrations/linear/client.ts';
import type { Phase } from '../../integrations/linear/settings.ts';
import { mayMove, stateFor } from '../../integrations/linear/workflow.ts';
import { commentOnRefusal, commentOnRow } from './comments.ts';
import type { Desk } from './desk.ts';
import { isSkippedByTicket } from './steer-row.ts';
import type { Refused } from './take-tickets.ts';
import type { TicketRow } from './ticket-rows.ts';

/** The ids of the comments on tickets that got no row. */
const REFUSALS = 'drover:linear-refusals';
/** An older one is still found in Linear, at the cost of a request. */
const KEPT_REFUSALS = 2000;

/**
 * Tells a ticket what is new with its row. What was told is compared with the row and never with the ticket, so
 * whatever a person has moved or deleted there stays so. Each write is noted after it is made, and is safe to repeat.
 */
export async function tellTicket(desk: Desk, both: TicketRow): Promise<void> {
  const { linear, rows, migration } = desk;
  const { row, ticket } = both;
  if (await isSkippedByTicket(desk, row)) return;
  const { attached, phase: toldPhase, comments = [] } = await rows.dealings(row.id);
  const { pr } = row;
  if (pr?.number && pr.address !== attached) {
    const title = `Pull request #${pr.number}`;
    await linear.ensureAttachment({ issueId: ticket.id, url: pr.address, title, subtitle: `Drover: ${migration}` });
    await rows.note(row.id, { attached: pr.address });
  }
  const phase = phaseOf(row);
  if (phase && phase !== toldPhase) {
    await move(desk, ticket.id, phase);
    await rows.note(row.id, { phase });
  }
  const comment = commentOnRow(both, desk.mask);
  if (!comment) return;
  const id = commentIdFor(migration, row.target, ticket.id, ticket.title, ticket.description, comment.fact);
  if (comments.includes(id)) return;
  await linear.ensureComment({ id, issueId: ticket.id, body: comment.body });
  await rows.note(row.id, { comments: [...comments, id] });
}

/** One comment for each way of being wrong, however often the ticket is edited. */
export async function tellRefusal({ board, migration, linear }: Desk, refused: Refused): Promise<void> {
  const id = commentIdFor(migration, refused.ticket.id, refused.why);
  const told = ((await board.record(migration, REFUSALS)) ?? []) as string[];
  if (told.includes(id)) return;
  await linear.ensureComment({ id, issueId: refused.ticket.id, body: commentOnRefusal(refused) });
  await board.setRecord(migration, REFUSALS, [...told, id].slice(-KEPT_REFUSALS));
}

/** A row that starts again for a new base keeps its pull request, and so its phase. */
function phaseOf({ status, pr }: TicketRow['row']): Phase | undefined {
  if (status === 'merged' || status === 'done') return 'done';
  if (status === 'skipped' || status === 'closed' || status === 'reverted') return undefined;
  if (pr && !pr.closed) return 'review';
  // A row can wait its turn for hours.
  return status === 'queued' ? undefined : 'started';
}

async function move({ linear, settings, note }: Desk, id: string, phase: Phase): Promise<void> {
  const { states = {} } = settings;
  const named = states[phase];
  const workflow = named === false ? undefined : await linear.workflowOf(id);
  if (!workflow || named === false) return;
  // A quick row is in review before it was ever seen as started, and a team may have no state for review.
  const standsIn = phase === 'review' && !named && states.started !== false;
  const state = stateFor(workflow, phase, named) ?? (standsIn && stateFor(workflow, 'started', states.started || ''));
  if (state && mayMove(workflow, state)) await linear.move(id, state.id);
  if (!state && named) note(`The team ${clipLine(workflow.team.key, 20)} has no state "${named}".`);
}
