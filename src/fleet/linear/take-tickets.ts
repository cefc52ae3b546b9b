import { clip } from '../../integrations/clip.ts';
import type { Issue } from '../../integrations/linear/operations.ts';
import type { Ticket } from '../../integrations/linear/ticket.ts';
import { CLOSED_TYPES, isCalledOff } from '../../integrations/linear/workflow.ts';
import { isSameRepository, type Refusal } from './choose-repository.ts';
import type { Desk } from './desk.ts';
import { awaitsEdit, callOff, goOn, hasEnded } from './steer-row.ts';
import type { TicketRow } from './ticket-rows.ts';

export interface Refused extends Refusal {
  ticket: Ticket;
}

/** It must fit a cell that a person sets. */
const MAX_DESCRIPTION_LENGTH = 30_000;

/**
 * Makes the rows agree with the tickets as they are now, so a missed webhook or a long outage loses nothing.
 * Gives the tickets that got no row. With `starts` off, it only stops rows.
 */
export async function takeTickets(desk: Desk, starts: boolean): Promise<Refused[]> {
  const { linear, rows, repositories } = desk;
  const open = (await linear.openIssues()).sort(byIdentifier);
  const listed = new Set(open.map(({ id }) => id));
  const unlisted: string[] = [];
  for (const [id, own] of rows.byTicket()) if (!listed.has(id) && (await anyLive(desk, own))) unlisted.push(id);
  const issues = [...open, ...(await linear.issues(unlisted))];

  await rows.catchUp();
  const known = rows.byTicket();
  const refused: Refused[] = [];
  for (const issue of issues) {
    const own = known.get(issue.id) ?? [];
    const isLabelled =
      issue.labels.nodes.length > 0 || own.some(({ ticket }) => issue.labelIds.includes(ticket.labelId ?? ''));
    if (!isLabelled || isCalledOff(issue)) {
      for (const each of own) await callOff(desk, each);
      continue;
    }
    // A ticket gets one change, whatever it says once that has landed.
    if (!starts || CLOSED_TYPES.includes(issue.state.type) || own.some(({ row }) => hasEnded(row))) continue;
    const ticket = ticketFrom(issue, own);
    const choice = repositories.choose(ticket);
    const busy = own.filter(({ row }) => !awaitsEdit(row));
    if ('target' in choice) await workOn(desk, ticket, choice.target, own);
    // An edit that only blurs which repository is meant stops no work.
    else if (!(await anyLive(desk, busy))) refused.push({ ...choice, ticket });
  }
  return refused;
}

async function workOn(desk: Desk, ticket: Ticket, target: string, own: readonly TicketRow[]): Promise<void> {
  const current = own.find(({ row }) => isSameRepository(row.target, target));
  for (const other of own) if (other !== current) await callOff(desk, other);
  if (current) return goOn(desk, current, ticket);
  desk.note(`${ticket.identifier} is row ${await desk.rows.add(ticket, target)}.`);
}

async function anyLive({ rows }: Desk, own: readonly TicketRow[]): Promise<boolean> {
  for (const { row } of own) if (!hasEnded(row) && !(await rows.dealings(row.id)).calledOff) return true;
  return false;
}

function ticketFrom({ id, identifier, title, description, url, labels }: Issue, own: readonly TicketRow[]): Ticket {
  const labelId = labels.nodes[0]?.id ?? own[0]?.ticket.labelId;
  return { id, identifier, title, url, labelId, description: clip(description ?? '', MAX_DESCRIPTION_LENGTH) };
}

const byIdentifier = (a: Issue, b: Issue): number => a.identifier.localeCompare(b.identifier, 'en', { numeric: true });
