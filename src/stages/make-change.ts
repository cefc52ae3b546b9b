import { type StepsResult, stepRunner } from '../migration/run-steps.ts';
import { DroverError } from '../model/errors.ts';
import type { Change } from '../model/evidence.ts';
import { FIX_KINDS, type FixKind, type Repair } from '../model/repair.ts';
import { branchOf, cellsOf, type Row } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import type { Mirror } from '../workspace/mirror.ts';
import { type Services, verifierFor } from './services.ts';

type Context = Pick<StageContext, 'board' | 'signal'>;

/** A change as a commit in the mirror, not yet on the board. */
export interface Draft extends StepsResult, Pick<Change, 'base' | 'head' | 'replaces'> {
  /** Set while the head is Drover's only commit, which a fix then replaces, so that the branch holds one. */
  message?: string;
  baseTree: string;
}

export const isEmpty = ({ tree, baseTree }: Draft): boolean => tree === baseTree;

/** Runs the steps on the base and commits the result, even if no file differs. */
export async function draftChange(services: Services, row: Row, context: Context): Promise<Draft> {
  const { migration, ecosystem, forge, workspace } = services;
  const { board, signal } = context;
  const { base, baseline } = cellsOf(row, 'base', 'baseline');
  const mirror = workspace.mirror(row.target, signal);
  await mirror.fetch(base.commit);
  const node = migration.node?.to ? await ecosystem.resolve(migration.node.to) : baseline.toolchain.node;
  const lock = baseline.lock ? await board.attachment(baseline.lock) : undefined;

  // Steps get the old toolchain, whose package manager keeps the lockfile in its format.
  const made = await verifierFor(services, row, context).withProject(
    base.commit,
    { range: baseline.toolchain.node },
    (project, checkout) => stepRunner({ migration, row, checkout, project, node, lock }).run(migration.steps),
  );
  const message = `${migration.title ?? migration.name}\n\nDrover-Migration: ${migration.name}`;
  const fresh = await mirror.commit(made.tree, [base.commit], message);
  const { head: replaces = null } = await forge.inspect(row.target, branchOf(row), signal);
  const head = replaces
    ? await keepingPeoplesCommits(mirror, row, { base: base.commit, fresh, existing: replaces })
    : fresh;

  const [baseTree = '', tree = ''] = await mirror.treesOf(base.commit, head);
  const { findings } = made;
  const draft = { base: base.commit, head, tree, baseTree, replaces, findings };
  if (head === fresh) return { ...draft, message };
  findings.push({ code: 'people-committed', risk: 2, message: 'People have committed to the branch.' });
  return draft;
}

/** The draft with one more fix, which is named in the commit and weighs on the risk. */
export async function withFix(
  mirror: Mirror,
  draft: Draft,
  { skill, kind, summary, tree, findings }: StepsResult & { skill: string; kind: FixKind; summary: string },
): Promise<Draft> {
  const line = summary.replace(/\s+/g, ' ');
  const trailer = `Drover-Fix: ${skill}: ${line}`;
  const message = draft.message && `${draft.message}\n${trailer}`;
  const head = await mirror.commit(tree, [message ? draft.base : draft.head], message ?? `${line}\n\n${trailer}`);
  const fixed = { code: `${kind}-fix`, message: `Mended by the skill ${skill}: ${line}.`, ...FIX_KINDS[kind] };
  return { ...draft, head, tree, message, findings: [...draft.findings, fixed, ...findings] };
}

export async function storeChange(
  { workspace }: Services,
  row: Row,
  { board, signal }: Context,
  { base, head, replaces, findings }: Draft,
  repairs: Repair[],
): Promise<Change> {
  const mirror = workspace.mirror(row.target, signal);
  const { files, patch } = await mirror.diff(base, head);
  const [bundle, diff] = [await board.attach(await mirror.bundle(base, head)), await board.attach(patch)];
  return { base, head, replaces, files, findings, repairs, bundle, diff };
}

/** A branch that holds only Drover's commits is made afresh. One that holds anybody else's is only ever added to. */
async function keepingPeoplesCommits(
  mirror: Mirror,
  row: Row,
  { base, fresh, existing }: Record<'base' | 'fresh' | 'existing', string>,
): Promise<string> {
  await mirror.fetch(existing);
  const commits = await mirror.commitsBetween(base, existing);
  if (commits.every(({ byDrover }) => byDrover)) return fresh;
  // Where the steps are already on the branch, people may have corrected them, and their version stands.
  const hasSteps = commits.some(({ message }) => message.includes(`Drover-Migration: ${row.migration}`));
  const merged = await mirror.merge(existing, hasSteps ? base : fresh, `Bring ${branchOf(row)} up to date`);
  if ('commit' in merged) return merged.commit;
  throw new DroverError(
    'conflict',
    `People's commits on ${branchOf(row)} conflict with the default branch or the steps, in: ${merged.conflicts.join(', ')}.`,
    'Merge the default branch into it.',
  );
}
