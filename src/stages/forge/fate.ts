import type { NoteName } from '../../board/notebook.ts';
import type { ForgeView, PullRequest } from '../../forges/forge.ts';
import type { PullRequestCell } from '../../model/pull-request.ts';
import { adoptedBy, type Reason, type Row } from '../../model/row.ts';
import type { Services } from '../services.ts';

type Fate = { status: 'merged' | 'closed' | 'skipped' | 'done'; reason?: Reason; pr?: PullRequestCell };

/** The heads that were pushed for this row. They show a pull request to be its own, if a crash lost the number. */
export const PUSHED: NoteName = 'fact:pushed';
/** The last merge that the forge was asked for. Unlike the cell `merging` it stays, as a request can take effect late. */
export const MERGE_ASKED: NoteName = 'fact:merge-asked';
type MergeAsked = Record<'head' | 'base', string>;

/**
 * How the row ended without the board: a person merged or closed it, or a run that was killed merged it.
 * Every stage that would start a row again asks first, so that no change lands twice and no "no" is overruled.
 */
export async function fateOf(
  services: Services,
  row: Row,
  view: ForgeView,
  signal: AbortSignal,
): Promise<Fate | undefined> {
  const { base, pull, archived } = view;
  if (row.pr && !row.pr.number && base && (await holds(services, row, row.pr, base.commit, signal))) {
    return landed(row.pr, row.merging ?? base.commit);
  }
  if (pull && pull.state !== 'open') {
    const fate = await fateOfEnded(services, row, pull, view, signal);
    if (fate) return fate;
  }
  const unrecorded = await unrecordedMerge(services, row, view, signal);
  if (unrecorded) return unrecorded;
  if (!archived) return undefined;
  return { status: 'skipped', reason: { code: 'archived', message: 'The repository is archived.' } };
}

/** For a branch with no forge. */
export function landed(pr: PullRequestCell, commit: string): Fate {
  return { status: 'merged', pr: { ...pr, landed: { head: pr.published, commit, at: new Date().toISOString() } } };
}

async function fateOfEnded(
  services: Services,
  row: Row,
  { number, url, head, base, state, ...pull }: PullRequest,
  view: ForgeView,
  signal: AbortSignal,
): Promise<Fate | undefined> {
  const known = row.pr?.number === number ? row.pr : undefined;
  const pr = { published: head, ...known, address: url, number };
  if (adoptedBy(row))
    return { status: 'done', pr, reason: { code: `pull-request-${state}`, message: `${url} was ${state}.` } };
  const merged = state === 'merged';
  if (merged && base === view.base?.branch) {
    const where = pull.merged ?? { commit: view.base.commit, at: new Date().toISOString() };
    // An earlier migration of the same name may have used the branch.
    const own = known || (await services.board.notebook(row.id).read<string[]>(PUSHED))?.includes(head);
    if (!own) return undefined;
    const landed = { head: await landedHead(services, row, { head, commit: where.commit }, signal), ...where };
    return { status: 'merged', pr: { ...pr, closed: undefined, landed } };
  }
  if (known?.closed || (merged && !known)) return undefined;
  const reason = merged
    ? { code: 'merged-elsewhere', message: `Somebody merged ${url} into ${base}, which is not the default branch.` }
    : { code: 'pull-request-closed', message: `Somebody closed ${url}.` };
  const next = `Reopen it, or for a new one: drover retry ${row.id}`;
  return { status: 'closed', reason: { ...reason, next }, pr: { ...pr, closed: true } };
}

/** After a crash, Gitea can name an earlier head than the one that it merged. A revert would then undo the wrong change. */
async function landedHead(
  { board, workspace }: Services,
  { id, target }: Row,
  said: { head: string; commit: string },
  signal: AbortSignal,
): Promise<string> {
  const asked = await board.notebook(id).read<MergeAsked>(MERGE_ASKED);
  if (!asked || asked.head === said.head) return said.head;
  const mirror = workspace.mirror(target, signal);
  try {
    for (const commit of [said.commit, asked.head]) await mirror.fetch(commit);
  } catch {
    // The branch may be gone, and the row is merged all the same.
    signal.throwIfAborted();
    return said.head;
  }
  const [found, wanted] = await mirror.treesOf(said.commit, asked.head);
  return found === wanted ? asked.head : said.head;
}

/** A forge that crashes in a merge can move the base and leave the pull request open. The change must not be made again. */
async function unrecordedMerge(
  { board, workspace }: Services,
  { id, target, pr }: Row,
  { base, head, pull }: ForgeView,
  signal: AbortSignal,
): Promise<Fate | undefined> {
  if (!pr || !base || base.commit === pr.base || pull?.state !== 'open') return undefined;
  const asked = await board.notebook(id).read<MergeAsked>(MERGE_ASKED);
  if (!asked || asked.head !== head) return undefined;
  const mirror = workspace.mirror(target, signal);
  for (const commit of [base.commit, asked.head]) await mirror.fetch(commit);
  const [wanted] = await mirror.treesOf(asked.head);
  const found = (await mirror.commitsBetween(asked.base, base.commit)).findLast(({ tree }) => tree === wanted);
  const at = new Date().toISOString();
  return found && { status: 'merged', pr: { ...pr, landed: { head: asked.head, commit: found.id, at } } };
}

async function holds(
  { workspace }: Services,
  row: Row,
  { published }: PullRequestCell,
  base: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (base === row.base?.commit) return false;
  const mirror = workspace.mirror(row.target, signal);
  await mirror.fetch(base);
  return mirror.holdsAny(base, [published, row.merging ?? published]);
}
