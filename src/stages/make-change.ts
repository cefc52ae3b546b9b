import { runSteps } from '../migration/run-steps.ts';
import { DroverError } from '../model/errors.ts';
import type { Change } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import { branchOf, cellsOf, type Row } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import type { Mirror } from '../workspace/mirror.ts';
import { type Services, verifierFor } from './services.ts';

/** Runs the steps on the base and commits the result. There is no change when no file differs. */
export async function makeChange(
  services: Services,
  row: Row,
  context: Pick<StageContext, 'board' | 'signal'>,
): Promise<{ change?: Change; findings: Finding[] }> {
  const { migration, ecosystem, forge, workspace } = services;
  const { board, signal } = context;
  const { base, baseline } = cellsOf(row, 'base', 'baseline');
  const mirror = workspace.mirror(row.target, signal);
  await mirror.fetch(base.commit);
  const node = migration.node?.to ? await ecosystem.resolve(migration.node.to) : baseline.toolchain.node;
  const lock = baseline.lock ? await board.attachment(baseline.lock) : undefined;

  // Steps get the old toolchain, whose package manager keeps the lockfile in its format.
  const { tree, findings } = await verifierFor(services, row, context).withProject(
    base.commit,
    { range: baseline.toolchain.node },
    async (project, checkout) => ({
      findings: await runSteps({ migration, row, checkout, project, node, lock }),
      tree: await checkout.stagedTree(),
    }),
  );
  const message = `${migration.title ?? migration.name}\n\nDrover-Migration: ${migration.name}`;
  const fresh = await mirror.commit(tree, [base.commit], message);
  const { head: replaces = null } = await forge.inspect(row.target, branchOf(row), signal);
  const head = replaces
    ? await keepingPeoplesCommits(mirror, row, { base: base.commit, fresh, existing: replaces })
    : fresh;

  const { files, patch } = await mirror.diff(base.commit, head);
  if (files.length === 0) return { findings };
  if (head !== fresh)
    findings.push({ code: 'people-committed', risk: 2, message: 'People have committed to the branch.' });
  const [bundle, diff] = [await board.attach(await mirror.bundle(base.commit, head)), await board.attach(patch)];
  return { findings, change: { base: base.commit, head, replaces, files, findings, bundle, diff } };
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
