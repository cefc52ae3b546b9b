import { DroverError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { Repair } from '../model/repair.ts';
import { branchOf, type Row } from '../model/row.ts';
import type { Commit, Merged, Mirror } from '../workspace/mirror.ts';
import { FOR_CI, readTrailers, UNDO } from './fix-trailers.ts';

/** `fresh` is the steps' commit on `base`, and `existing` the head of the row's branch. */
type Commits = Record<'base' | 'fresh' | 'existing', string>;

interface KeptBranch {
  head: string;
  findings: Finding[];
  repairs: Repair[];
}

/** A branch that holds anybody else's commits, or a repair of its CI, is only ever added to. Any other is not kept. */
export async function keepPeoplesCommits(
  mirror: Mirror,
  row: Row,
  at: Commits,
  { mayForce }: { mayForce: boolean },
): Promise<KeptBranch | undefined> {
  await mirror.fetch(at.existing);
  const dropped = await droppedBase(mirror, row, at);
  const commits = await mirror.commitsBetween(dropped ?? at.base, at.existing);
  const replaceable = commits.every(({ byDrover, message }) => byDrover && !message.includes(FOR_CI));
  if (replaceable && (mayForce || !dropped)) return undefined;
  if (dropped) {
    const message = `${branchOf(row)} holds ${dropped.slice(0, 10)}, which somebody has taken off the default branch.`;
    throw new DroverError('conflict', message, 'Rebase it onto the default branch.');
  }
  const steps = commits.findLast(({ message }) => message.includes(`Drover-Migration: ${row.migration}`));
  // Where the steps are already on the branch, people may have corrected them, and their version stands.
  const head = await upToDate(mirror, row, at, steps);
  const { repairs, findings } = readTrailers(
    withoutUndone(commits)
      .map(({ message }) => message)
      .join('\n'),
  );
  const added = commits.filter(({ byDrover, message }) => !byDrover || message.includes(FOR_CI)).map(({ id }) => id);
  if (steps) findings.push(...(await outdatedSteps(mirror, at, head, added)));
  if (commits.some(({ byDrover }) => !byDrover)) {
    findings.push({ code: 'people-committed', risk: 2, message: 'People have committed to the branch.' });
  }
  return { head, repairs, findings };
}

/** The branch's earlier base, if a force-push has removed it from the default branch. A merge would bring it back. */
async function droppedBase(mirror: Mirror, { pr }: Row, at: Commits): Promise<string | undefined> {
  if (!pr?.base || pr.base === at.base || (await mirror.holdsAny(at.base, [pr.base]))) return undefined;
  return (await mirror.holdsAny(at.existing, [pr.base])) ? pr.base : undefined;
}

/** A repair that was taken back no longer weighs on the change. */
function withoutUndone(commits: readonly Commit[]): Commit[] {
  const standing: Commit[] = [];
  for (const commit of commits) {
    const restored = commit.message.startsWith(UNDO) ? standing.findLastIndex(({ tree }) => tree === commit.tree) : -1;
    if (restored < 0) standing.push(commit);
    else standing.length = restored + 1;
  }
  return standing;
}

async function upToDate(mirror: Mirror, row: Row, at: Commits, steps: Commit | undefined): Promise<string> {
  const subject = `Bring ${branchOf(row)} up to date`;
  const theirs = steps ? at.base : at.fresh;
  if (await mirror.contains(at.existing, theirs)) return at.existing;
  const joined = await mirror.merge(at.existing, theirs);
  if ('tree' in joined) return mirror.commitForBranch(joined.tree, [at.existing, theirs], subject);
  // Where a person has amended the steps' commit, nothing tells their part from Drover's.
  const merged = steps?.byDrover ? await regenerated(mirror, at, steps) : joined;
  if ('tree' in merged) return mirror.commitForBranch(merged.tree, [at.existing, at.fresh], subject);
  throw new DroverError(
    'conflict',
    `People's commits on ${branchOf(row)} conflict with the default branch or the steps, in: ${merged.conflicts.join(', ')}.`,
    'Merge the default branch into it.',
  );
}

/** The conflict may lie in the steps' part alone, such as a lockfile. Then theirs is made anew, and the rest is kept. */
async function regenerated(mirror: Mirror, at: Commits, steps: Commit): Promise<Merged> {
  // What the branch has taken from the default branch since is not its own, and may have been changed again there.
  const notPeoples = await mirror.merge(steps.id, await mirror.git(['merge-base', at.existing, at.base]));
  return 'tree' in notPeoples ? mirror.replay({ from: notPeoples.tree, to: at.existing }, at.fresh) : notPeoples;
}

/** The base may have gained something for the steps to change since they ran for this branch. */
async function outdatedSteps(mirror: Mirror, at: Commits, head: string, theirs: string[]): Promise<Finding[]> {
  const pathsBetween = async (from: string, to: string): Promise<string[]> =>
    (await mirror.diff(from, to)).files.map(({ path }) => path);
  const [corrected, differing] = [await mirror.pathsTouchedBy(theirs), await pathsBetween(at.fresh, head)];
  const message = 'The steps would now leave this file otherwise than the branch has it.';
  return (await pathsBetween(at.base, at.fresh))
    .filter((file) => differing.includes(file) && !corrected.includes(file))
    .map((file) => ({ code: 'steps-outdated', file, message, needsPerson: true }));
}
