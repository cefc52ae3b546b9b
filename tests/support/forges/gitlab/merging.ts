import picomatch from 'picomatch';
import { statusOf } from './pipelines.ts';
import { headOf, isDraft, noticePushes } from './pulls.ts';
import { refuse } from './router.ts';
import { now, type Project, type Pull } from './world.ts';

const commitsOf = async ({ store }: Project, pull: Pull): Promise<string> =>
  `${await store.head(pull.base)} ${headOf(pull)}`;

export const rulesFor = ({ rules }: Project, { base }: Pull) =>
  [...rules].filter(([pattern]) => picomatch.isMatch(base, pattern, { bash: true })).map(([, rule]) => rule);

/** Looks for conflicts, and says whether that was due. */
export async function recheck(project: Project, pull: Pull): Promise<boolean> {
  const commits = await commitsOf(project, pull);
  if (pull.state !== 'opened' || pull.checked?.commits === commits) return false;
  const { store, settings } = project;
  const behind = settings.merge_method !== 'merge' && (await store.git('rev-list', `${headOf(pull)}..${pull.base}`));
  pull.checked = { commits, conflict: await store.conflicts(pull.base, headOf(pull)), behind: Boolean(behind) };
  return true;
}

export async function mergeStatus(project: Project, pull: Pull): Promise<string> {
  if (pull.state !== 'opened') return 'not_open';
  if (pull.checked?.commits !== (await commitsOf(project, pull))) return 'unchecked';
  const rules = rulesFor(project, pull);
  if (pull.obstacle) return pull.obstacle;
  if (isDraft(pull)) return 'draft_status';
  if (pull.checked.conflict) return 'conflict';
  if (pull.checked.behind) return 'need_rebase';
  if ([...pull.reviewers.values()].includes('requested_changes')) return 'requested_changes';
  if (rules.some(({ approvals }) => approvals > pull.approvals.size)) return 'not_approved';
  if (!rules.some(({ pipelineMustPass }) => pipelineMustPass)) return 'mergeable';
  const pipeline = project.pipelines.findLast(
    ({ sha, source }) => sha === headOf(pull) && source !== 'parent_pipeline',
  );
  const status = pipeline && statusOf(pipeline);
  return status === 'success' ? 'mergeable' : status === 'running' ? 'ci_still_running' : 'ci_must_pass';
}

interface MergeOptions {
  squash: boolean;
  /** New commits and no merge commit, as an automatic rebase leaves. */
  rebase?: boolean;
  message?: string;
  squashMessage?: string;
}

export async function mergePull(project: Project, pull: Pull, options: MergeOptions): Promise<void> {
  const { store, settings } = project;
  const { message = `Merge branch '${pull.branch}' into '${pull.base}'`, squashMessage = pull.title } = options;
  let source = headOf(pull);
  let squashCommit: string | undefined;
  if (settings.squash_option === 'always' || (options.squash && settings.squash_option !== 'never')) {
    const start = await store.git('merge-base', pull.base, source);
    squashCommit = await store.git('commit-tree', `${source}^{tree}`, '-p', start, '-m', squashMessage);
    source = squashCommit;
  }
  if (settings.merge_method === 'ff' && !options.rebase) {
    await store.git('update-ref', `refs/heads/${pull.base}`, source);
    pull.merged = { at: now(), tip: source, squashCommit };
  } else {
    const result = await store.merge(pull.base, source, options.rebase ? 'rebase' : 'merge', message);
    if ('conflict' in result) refuse(422, 'Branch cannot be merged');
    const mergeCommit = options.rebase ? undefined : result.commit;
    pull.merged = { at: now(), tip: result.commit, mergeCommit, squashCommit };
  }
  Object.assign(pull, { state: 'merged', onTrain: undefined, updatedAt: now() });
  await noticePushes(project);
}
