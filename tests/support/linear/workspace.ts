import { randomUUID } from 'node:crypto';
import { GraphQLError } from 'graphql';

// biome-ignore lint/suspicious/noExplicitAny: the schema has checked these, and they have no static shape here
export type Json = any;

const UUID_V4 = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
/** Out of order, as nothing promises one. */
const STATES = [
  ['In Review', 'started', 3],
  ['QA', 'started', 4],
  ['In Progress', 'started', 2],
  ['Todo', 'unstarted', 1],
  ['Done', 'completed', 5],
  ['Canceled', 'canceled', 6],
  ['Duplicate', 'duplicate', 7],
] as const;

const COMPARATORS: Record<string, (value: Json, wanted: Json) => boolean> = {
  eq: (value, wanted) => value === wanted,
  eqIgnoreCase: (value, wanted) => value.toLowerCase() === wanted.toLowerCase(),
  in: (value, wanted) => wanted.includes(value),
  nin: (value, wanted) => !wanted.includes(value),
  some: (values, wanted) => values.some((value: Json) => matches(value, wanted)),
};

function matches(value: Json, filter: Json): boolean {
  return Object.entries(filter ?? {}).every(([name, wanted]) => {
    if (COMPARATORS[name]) return COMPARATORS[name](value, wanted);
    if (typeof value !== 'object' || !(name in value)) throw new Error(`The stand-in cannot filter by ${name}.`);
    return matches(value[name], wanted);
  });
}

/** Newest first, with the id as the cursor. A list inside a node is a connection too. */
function connection(all: Json[]) {
  return ({ filter, first = 50, after, includeArchived }: Json) => {
    const newest = all.toReversed();
    const rest = newest.slice(newest.findIndex(({ id }) => id === after) + 1);
    const found = rest.filter((each) => (includeArchived || !each.archivedAt) && matches(each, filter));
    const page = found.slice(0, first);
    return { nodes: page.map(served), pageInfo: { hasNextPage: found.length > first, endCursor: page.at(-1)?.id } };
  };
}

function served(node: Json): Json {
  const { labels, team } = node;
  if (!labels) return node;
  const labelIds = labels.map(({ id }: Json) => id);
  return { ...node, labelIds, labels: connection(labels), team: { ...team, states: connection(team.states) } };
}

const refusal = (message: string, type = 'invalid input') =>
  new GraphQLError(message, { extensions: { type, userError: true, userPresentableMessage: message } });

/** A Linear workspace with the teams ENG and OPS, as its people and as the API see it. */
export function newWorkspace() {
  const teams = ['ENG', 'OPS'].map((key) => ({
    ...{ key, id: randomUUID(), count: 0 },
    states: STATES.map(([name, type, position]) => ({ id: randomUUID(), name, type, position })),
  }));
  const label = { id: randomUUID(), name: 'Drover' };
  const issues: Json[] = [];
  const comments: Json[] = [];

  function file(title: string, description: string | null, { team = 'ENG', labelled = true } = {}) {
    const issue: Json = {
      ...{ id: randomUUID(), title, description, archivedAt: null, trashed: null, attachments: [], readOnly: false },
      labels: labelled ? [label] : [],
      comments: () => comments.filter(({ issueId }) => issueId === issue.id).map(({ body }) => body),
      moveTo: (name: string) =>
        Object.assign(issue, { state: issue.team.states.find((each: Json) => each.name === name) }),
      handTo(key: string) {
        issue.team = teams.find((each) => each.key === key);
        issue.identifier = `${key}-${++issue.team.count}`;
        issue.url = `https://linear.app/acme/issue/${issue.identifier}/a-ticket`;
        issue.moveTo(issue.state?.name ?? 'Todo');
      },
    };
    issue.handTo(team);
    issues.push(issue);
    return issue;
  }

  function writable(id: string): Json {
    const issue = issues.find((each) => each.id === id);
    if (!issue) throw refusal('Entity not found: Issue');
    if (issue.readOnly) throw refusal('You may not change this issue.', 'forbidden');
    return issue;
  }

  const root = {
    ...{ issues: connection(issues), comments: connection(comments) },
    ...{ teams: connection(teams), issueLabels: connection([label]) },
    issueUpdate({ id, input }: Json) {
      const issue = writable(id);
      const state = issue.team.states.find((each: Json) => each.id === input.stateId);
      if (!state) throw refusal("The state is not one of the issue's team.");
      issue.moveTo(state.name);
      return { success: true };
    },
    attachmentCreate({ input }: Json) {
      const issue = writable(input.issueId);
      if (!/^https?:/.test(input.url)) throw refusal('url must be a URL.');
      issue.attachments = [...issue.attachments.filter(({ url }: Json) => url !== input.url), input];
      return { success: true };
    },
    commentCreate({ input }: Json) {
      writable(input.issueId);
      if (!UUID_V4.test(input.id)) throw refusal('id must be a UUID v4.');
      if (comments.some(({ id }) => id === input.id)) throw refusal('A comment with this id exists.');
      comments.push(input);
      return { success: true };
    },
  };
  return { root, file, label, comments };
}
