import type { Issue, State, Workflow } from './operations.ts';
import type { Phase } from './settings.ts';

const CANCELLED_TYPES: readonly string[] = ['canceled', 'duplicate'];
export const CLOSED_TYPES: readonly string[] = ['completed', ...CANCELLED_TYPES];

/** Linear archives done issues by itself, so only the archiving of another says no. */
export function isCalledOff({ state, trashed, archivedAt }: Issue): boolean {
  return (
    CANCELLED_TYPES.includes(state.type) || trashed === true || (archivedAt !== null && state.type !== 'completed')
  );
}

/** The team's state for a phase: the one that is named, or else the likeliest. */
export function stateFor({ team }: Workflow, phase: Phase, named?: string): State | undefined {
  const states = team.states.nodes.toSorted((a, b) => a.position - b.position);
  if (named) return states.find(({ name }) => name.toLowerCase() === named.trim().toLowerCase());
  const typed = states.filter(({ type }) => type === (phase === 'done' ? 'completed' : 'started'));
  return phase === 'review' ? typed.find(({ name }) => /review/i.test(name)) : typed[0];
}

/** Drover reopens nothing, and does not take back a ticket that somebody has moved further along. */
export function mayMove({ state: from }: Workflow, to: State): boolean {
  if (from.id === to.id || CLOSED_TYPES.includes(from.type)) return false;
  return !(from.type === 'started' && to.type === 'started' && from.position > to.position);
}
