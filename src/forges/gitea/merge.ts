import { setTimeout as sleep } from 'node:timers/promises';
import { type RefusalCode, refusal } from '../common/refusal.ts';
import { at } from '../common/routes.ts';
import { writeOnce } from '../common/write-once.ts';
import {
  ForgeBusy,
  MERGE_METHODS,
  type MergeAnswer,
  type MergeMethod,
  type MergeRequest,
  type RepositoryPath,
} from '../forge.ts';
import { saidIn } from '../rest/failure.ts';
import type { Api } from './api.ts';
import { headOf, isDraft, readPull } from './pull.ts';
import type { Pull, Repository } from './wire.ts';

/** Gitea's look for conflicts takes about a second, and until it ends the answer is the same as for a conflict. */
const CHECK_PAUSES_MS = [200, 400, 800, 1200, 1400];

/** Every rule gives the same status, so only the words tell them apart. Unknown words are still a refusal. */
const REASONS: [RegExp, RefusalCode][] = [
  [/approvals|requested changes|review requests/i, 'review-required'],
  [/status checks/i, 'checks-required'],
  [/merge style/i, 'merge-method'],
  [/behind the base branch|\bconflict\b/i, 'conflict'],
];

export function merge(api: Api, repository: RepositoryPath, request: MergeRequest): Promise<MergeAnswer> {
  return writeOnce(api.options, {
    key: `merge ${api.site}/${repository.toLowerCase()} ${request.number}`,
    look: async () => outcomeOf(api, repository, await readPull(api, repository, request.number), request),
    write: () => attempt(api, repository, request),
  });
}

/** The answer, where the state of the pull request leaves nothing to try. */
async function outcomeOf(
  api: Api,
  repository: RepositoryPath,
  pull: Pull,
  { head }: MergeRequest,
): Promise<MergeAnswer | undefined> {
  if ((await headOf(api, repository, pull)) !== head) return { type: 'moved' };
  if (pull.merged) return { type: 'merged' };
  if (pull.state !== 'open') return refusal('merge-refused', 'The pull request is closed.');
  return isDraft(pull) ? refusal('merge-refused', 'The pull request is a draft.') : undefined;
}

async function attempt(api: Api, repository: RepositoryPath, request: MergeRequest): Promise<MergeAnswer> {
  const { number, head, method, title, message } = request;
  const pull = await readUntil(api, repository, number, { mergeable: true });
  const outcome = await outcomeOf(api, repository, pull, request);
  if (outcome) return outcome;
  const style = styleFor(pull.base.repo, method);
  if (!style) return refusal('merge-method', `The repository does not allow ${method ?? 'any'} merges.`);
  if (!pull.mergeable) return (await conflictOf(api, repository, pull)) ?? { type: 'computing' };
  const { status, body } = await api.rest.request('POST', `${at(repository)}/pulls/${number}/merge`, {
    body: { Do: style, head_commit_id: head, MergeTitleField: title, MergeMessageField: message, force_merge: false },
    expect: [404, 405, 409, 423, 500],
  });
  if (status < 300) return { type: status === 200 ? 'merged' : 'queued' };
  const meanwhile = await outcomeOf(api, repository, await readPull(api, repository, number), request);
  if (meanwhile) return meanwhile;
  const said = saidIn(body);
  if (status === 500) {
    // A squash fails like this when the base has just moved, and Gitea has not yet seen the conflict.
    const conflict = await conflictOf(api, repository, await readUntil(api, repository, number, { mergeable: false }));
    if (conflict) return conflict;
    throw new ForgeBusy(`${api.name} answered 500 to the merge${said && `: ${said}`}.`);
  }
  if (/^head out of date/i.test(said)) return { type: 'moved' };
  if (/try again later|^merge push out of date/i.test(said)) return { type: 'computing' };
  const code = REASONS.find(([words]) => words.test(said))?.[1] ?? 'merge-refused';
  return refusal(code, `${api.name} will not merge it: ${said || status}`);
}

async function readUntil(
  api: Api,
  repository: RepositoryPath,
  number: number,
  { mergeable }: Pick<Pull, 'mergeable'>,
): Promise<Pull> {
  const { signal } = api.options;
  let pull = await readPull(api, repository, number);
  for (const pauseMs of CHECK_PAUSES_MS) {
    if (pull.mergeable === mergeable || pull.state !== 'open') break;
    await sleep(pauseMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
    pull = await readPull(api, repository, number);
  }
  return pull;
}

async function conflictOf(api: Api, repository: RepositoryPath, pull: Pull): Promise<MergeAnswer | undefined> {
  if (pull.mergeable || pull.state !== 'open' || !(await isBehind(api, repository, pull))) return undefined;
  return refusal('conflict', `The branch conflicts with ${pull.base.label}.`);
}

/** A branch that holds all of its base cannot conflict with it, however long Gitea takes to say so. */
async function isBehind({ rest }: Api, repository: RepositoryPath, { base, head }: Pull): Promise<boolean> {
  const query = { sha: base.sha, not: head.sha, limit: 1, stat: false, files: false, verification: false };
  return ((await rest.find<unknown[] | null>(`${at(repository)}/commits`, query)) ?? []).length > 0;
}

function styleFor(repository: Repository, method?: MergeMethod): string | undefined {
  const styles: Record<MergeMethod, [string, boolean | undefined][]> = {
    squash: [['squash', repository.allow_squash_merge]],
    merge: [['merge', repository.allow_merge_commits]],
    rebase: [
      ['rebase', repository.allow_rebase],
      ['rebase-merge', repository.allow_rebase_explicit],
      ['fast-forward-only', repository.allow_fast_forward_only_merge],
    ],
  };
  return (method ? [method] : MERGE_METHODS).flatMap((each) => styles[each]).find(([, allowed]) => allowed)?.[0];
}
