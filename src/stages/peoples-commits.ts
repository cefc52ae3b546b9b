import { DroverError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { Repair } from '../model/repair.ts';
import { branchOf, type Row } from '../model/row.ts';
import type { Mirror } from '../workspace/mirror.ts';
import { readTrailers } from './fix-trailers.ts';

/** `fresh` is the steps' commit on `base`, and `existing` the head of the row's branch. */
type Commits = Record<'base' | 'fresh' | 'existing', string>;

export interface KeptBranch {
  head: string;
  findings: Finding[];
  repairs: Repair[];
}

/** A branch that holds anybody else's commits is only ever added to. One that holds only Drover's is not kept. */
export async function keepPeoplesCommits(mirror: Mirror, row: Row, at: Commits): Promise<KeptBranch | undefined> {
  await mirror.fetch(at.existing);
  const commits = await mirror.commitsBetween(at.base, at.existing);
  if (commits.every(({ byDrover }) => byDrover)) return undefined;
  const messages = commits.map(({ message }) => message).join('\n');
  // Where the steps are already on the branch, people may have corrected them, and their version stands.
  const hasSteps = messages.includes(`Drover-Migration: ${row.migration}`);
  const merged = await mirror.merge(at.existing, hasSteps ? at.base : at.fresh, `Bring ${branchOf(row)} up to date`);
  if (!('commit' in merged)) {
    throw new DroverError(
      'conflict',
      `People's commits on ${branchOf(row)} conflict with the default branch or the steps, in: ${merged.conflicts.join(', ')}.`,
      'Merge the default branch into it.',
    );
  }
  const { repairs, findings } = readTrailers(messages);
  const theirs = commits.filter(({ byDrover }) => !byDrover).map(({ id }) => id);
  if (hasSteps) findings.push(...(await outdatedSteps(mirror, at, merged.commit, theirs)));
  findings.push({ code: 'people-committed', risk: 2, message: 'People have committed to the branch.' });
  return { head: merged.commit, repairs, findings };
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
