import { createHash } from 'node:crypto';
import { DroverError } from '../../model/errors.ts';
import type { Connection, Operation } from './connection.ts';
import { REFUSED } from './failure.ts';
import {
  ATTACH,
  COMMENT,
  FIND_COMMENT,
  ISSUES,
  type Issue,
  MOVE,
  PAGE_SIZE,
  SET_UP,
  WORKFLOW,
  type Workflow,
} from './operations.ts';
import type { LinearSettings } from './settings.ts';
import { CLOSED_TYPES } from './workflow.ts';

/** The same for the same facts, and shaped as the UUID v4 that Linear asks for. */
export function commentIdFor(...facts: unknown[]): string {
  const hex = createHash('sha256').update(JSON.stringify(facts)).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** What Drover asks of Linear. Every write is safe to repeat. */
export class LinearClient {
  readonly #connection: Connection;
  readonly #label: string;
  readonly #team?: string;
  readonly #signal: AbortSignal;

  constructor(connection: Connection, { label, team }: LinearSettings, signal: AbortSignal) {
    this.#connection = connection;
    this.#label = label.trim();
    this.#team = team?.trim();
    this.#signal = signal;
  }

  /** A misspelt label or team would otherwise look like an evening with no tickets. */
  async checkSetUp(): Promise<void> {
    const { issueLabels, teams } = await this.#send(SET_UP, { label: this.#label, team: this.#teamFilter });
    if (this.#team && teams.nodes.length === 0) {
      const next = 'Give `linear.team` the prefix of its tickets, such as ENG.';
      throw new DroverError('linear-setup', `LINEAR_API_KEY sees no team with the key "${this.#team}".`, next);
    }
    if (issueLabels.nodes.length === 0) {
      const next = 'Create it in Linear, or correct `linear.label`.';
      throw new DroverError('linear-setup', `LINEAR_API_KEY sees no label "${this.#label}".`, next);
    }
  }

  /** Those with the label that are neither done nor cancelled. */
  openIssues(): Promise<Issue[]> {
    const labels = { some: { name: { eqIgnoreCase: this.#label } } };
    return this.#pages({ labels, team: this.#teamFilter, state: { type: { nin: CLOSED_TYPES } } }, false);
  }

  /** In any state and team. One that the key can no longer see is left out. */
  async issues(ids: readonly string[]): Promise<Issue[]> {
    const found: Issue[] = [];
    for (let start = 0; start < ids.length; start += PAGE_SIZE) {
      found.push(...(await this.#pages({ id: { in: ids.slice(start, start + PAGE_SIZE) } }, true)));
    }
    return found;
  }

  async workflowOf(id: string): Promise<Workflow | undefined> {
    return (await this.#send(WORKFLOW, { id })).issues.nodes[0];
  }

  move(id: string, stateId: string): Promise<void> {
    return this.#write(MOVE, { id, stateId });
  }

  /** Linear keeps one attachment for each issue and URL. */
  ensureAttachment(input: Record<'issueId' | 'url' | 'title' | 'subtitle', string>): Promise<void> {
    return this.#write(ATTACH, { input });
  }

  /** Drover chooses the id, so it finds a comment whose reply was lost. */
  async ensureComment(input: Record<'id' | 'issueId' | 'body', string>): Promise<void> {
    const { comments } = await this.#send(FIND_COMMENT, { id: input.id });
    if (comments.nodes.length === 0) await this.#write(COMMENT, { input });
  }

  get #teamFilter(): object | undefined {
    return this.#team ? { key: { eqIgnoreCase: this.#team } } : undefined;
  }

  async #pages(filter: object, archived: boolean): Promise<Issue[]> {
    const found = new Map<string, Issue>();
    for (let after: string | null | undefined; ; ) {
      const { issues } = await this.#send(ISSUES, { filter, archived, after, label: this.#label });
      for (const issue of issues.nodes) found.set(issue.id, issue);
      const { hasNextPage, endCursor } = issues.pageInfo;
      if (!hasNextPage || !endCursor || endCursor === after) return [...found.values()];
      after = endCursor;
    }
  }

  async #write(operation: Operation<{ result: { success: boolean } }>, variables: object): Promise<void> {
    const { result } = await this.#send(operation, variables);
    if (!result.success) throw new DroverError(REFUSED, 'Linear did not make a change, and gave no reason.');
  }

  #send<Data>(operation: Operation<Data>, variables: object): Promise<Data> {
    return this.#connection.send(operation, variables, this.#signal);
  }
}
