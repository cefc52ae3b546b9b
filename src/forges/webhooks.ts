import type { ForgeKind } from './forge.ts';
import { payloadOf } from './webhooks-payload.ts';
import { VERIFIERS } from './webhooks-signatures.ts';

/** What is read of a delivery. Any part may be missing, or of another type. */
interface Payload {
  repository?: { full_name?: unknown };
  run?: Pick<Payload, 'repository'>;
  project?: { path_with_namespace?: unknown };
}

interface Dialect {
  eventHeader: string;
  /** Those that can move a row. */
  events: RegExp;
  pathIn(payload: Payload): unknown;
}

const DIALECTS: Readonly<Record<ForgeKind, Dialect>> = {
  github: {
    eventHeader: 'x-github-event',
    events:
      /^(pull_request(_review(_comment|_thread)?)?|merge_group|push|status|check_(run|suite)|workflow_(run|job))$/,
    pathIn: ({ repository }) => repository?.full_name,
  },
  // Forgejo adds the outcome to the name of a run's event, and has the repository inside the run.
  gitea: {
    eventHeader: 'x-gitea-event',
    events: /^(pull_request(_approved|_rejected|_comment)?|push|status|(action_run|workflow_(run|job))(_[a-z]+)?)$/,
    pathIn: ({ repository, run }) => (repository ?? run?.repository)?.full_name,
  },
  // An approval is an event of the merge request, and an outside status one of the pipeline.
  gitlab: {
    eventHeader: 'x-gitlab-event',
    events: /^(Merge Request|Push|Pipeline|Job) Hook$/,
    pathIn: ({ project }) => project?.path_with_namespace,
  },
};

const REPOSITORY_PATH = /^[\w.-]+(\/[\w.-]+)+$/;

/** `body` must be the bytes as they came. For GitLab, `secret` is the secret token or the signing token (`whsec_…`). */
export function isSignedByForge(kind: ForgeKind, body: Uint8Array, headers: Headers, secret: string): boolean {
  return secret.trim() !== '' && VERIFIERS[kind](body, headers, secret);
}

/** The `owner/name` that a delivery is about, in the forge's own case. Undefined where it can move no row. */
export function repositoryIn(kind: ForgeKind, body: Uint8Array, headers: Headers): string | undefined {
  const { eventHeader, events, pathIn } = DIALECTS[kind];
  if (!events.test(headers.get(eventHeader) ?? '')) return undefined;
  const path = pathIn(parsed(payloadOf(body, headers)));
  return typeof path === 'string' && REPOSITORY_PATH.test(path) ? path : undefined;
}

function parsed(json: Uint8Array): Payload {
  try {
    return JSON.parse(new TextDecoder().decode(json)) ?? {};
  } catch {
    return {};
  }
}
