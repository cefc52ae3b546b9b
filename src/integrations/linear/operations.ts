import { z } from 'zod';
import type { Operation } from './connection.ts';

export const PAGE_SIZE = 50;

const nodes = <Node extends z.ZodType>(node: Node) => z.object({ nodes: z.array(node) });
const ids = nodes(z.object({ id: z.string() }));
const outcome = z.object({ result: z.object({ success: z.boolean() }) });
const operation = <Data>(query: string, data: z.ZodType<Data>): Operation<Data> => ({ query, data });

const issue = z.object({
  ...{ id: z.string(), identifier: z.string(), title: z.string(), description: z.string().nullable(), url: z.string() },
  ...{ archivedAt: z.string().nullable(), trashed: z.boolean().nullable(), labelIds: z.array(z.string()) },
  state: z.object({ type: z.string() }),
  /** Only the migration's label, if the issue has it. */
  labels: ids,
});
export type Issue = z.infer<typeof issue>;

const state = z.object({ id: z.string(), name: z.string(), type: z.string(), position: z.number() });
export type State = z.infer<typeof state>;

const workflow = z.object({ state, team: z.object({ key: z.string(), states: nodes(state) }) });
export type Workflow = z.infer<typeof workflow>;

// Every list has a size, as Linear charges for 50 of whatever has none.

export const SET_UP = operation(
  `query DroverSetUp($label: String!, $team: TeamFilter) {
    issueLabels(first: 1, filter: { name: { eqIgnoreCase: $label } }) { nodes { id } }
    teams(first: 1, filter: $team) { nodes { id } }
  }`,
  z.object({ issueLabels: ids, teams: ids }),
);

export const ISSUES = operation(
  `query DroverIssues($filter: IssueFilter!, $label: String!, $archived: Boolean!, $after: String) {
    issues(first: ${PAGE_SIZE}, after: $after, filter: $filter, includeArchived: $archived, orderBy: createdAt) {
      nodes {
        id identifier title description url archivedAt trashed labelIds
        state { type }
        labels(first: 1, filter: { name: { eqIgnoreCase: $label } }) { nodes { id } }
      }
      pageInfo { hasNextPage endCursor }
    }
  }`,
  z.object({
    issues: nodes(issue).extend({ pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }) }),
  }),
);

export const WORKFLOW = operation(
  `query DroverWorkflow($id: ID!) {
    issues(first: 1, filter: { id: { eq: $id } }) {
      nodes {
        state { id name type position }
        team { key states(first: 100) { nodes { id name type position } } }
      }
    }
  }`,
  z.object({ issues: nodes(workflow) }),
);

export const FIND_COMMENT = operation(
  `query DroverFindComment($id: ID!) {
    comments(first: 1, filter: { id: { eq: $id } }, includeArchived: true) { nodes { id } }
  }`,
  z.object({ comments: ids }),
);

export const COMMENT = operation(
  'mutation DroverComment($input: CommentCreateInput!) { result: commentCreate(input: $input) { success } }',
  outcome,
);

export const ATTACH = operation(
  'mutation DroverAttach($input: AttachmentCreateInput!) { result: attachmentCreate(input: $input) { success } }',
  outcome,
);

export const MOVE = operation(
  `mutation DroverMove($id: String!, $stateId: String!) {
    result: issueUpdate(id: $id, input: { stateId: $stateId }) { success }
  }`,
  outcome,
);
