import { ANSWERS } from '../board/notebook.ts';
import { type StepsResult, stepRunner } from '../migration/run-steps.ts';
import type { Answer } from '../migration/step-context.ts';
import type { Supervisor } from '../migration/supervisor.ts';
import type { Change } from '../model/evidence.ts';
import type { Finding } from '../model/finding.ts';
import type { ModelWork } from '../model/model-work.ts';
import type { Repair } from '../model/repair.ts';
import { branchOf, cellsOf, type Row } from '../model/row.ts';
import type { StageContext } from '../model/stage.ts';
import { MARKER, markersAdded } from '../verify/human-todo.ts';
import type { Mirror } from '../workspace/mirror.ts';
import { findingOf, type MadeFix, trailersOf } from './fix-trailers.ts';
import { keepPeoplesCommits } from './peoples-commits.ts';
import { type Services, verifierFor } from './services.ts';

type Context = Pick<StageContext, 'board' | 'signal'>;

/** A change as a commit in the mirror, not yet on the board. */
export interface Draft extends StepsResult, Pick<Change, 'base' | 'head' | 'replaces' | 'repairs'> {
  /** Set while the head is Drover's only commit, which a fix then replaces, so that the branch holds one. */
  message?: string;
  baseTree: string;
  answers: Map<string, Answer>;
}

export const isEmpty = ({ tree, baseTree }: Draft): boolean => tree === baseTree;

/** Runs the steps on the base and commits the result, even if no file differs. */
export async function draftChange(
  services: Services,
  row: Row,
  context: Context,
  supervisor: Supervisor,
): Promise<Draft> {
  const { migration, ecosystem, forge, workspace } = services;
  const { board, signal } = context;
  const { base, baseline } = cellsOf(row, 'base', 'baseline');
  const mirror = workspace.mirror(row.target, signal);
  await mirror.fetch(base.commit);
  const node = migration.node?.to ? await ecosystem.resolve(migration.node.to) : baseline.toolchain.node;
  const lock = baseline.lock ? await board.attachment(baseline.lock) : undefined;

  const answers = new Map<string, Answer>();
  // Steps get the old toolchain, whose package manager keeps the lockfile in its format.
  const made = await verifierFor(services, row, context)
    .withProject(base.commit, { range: baseline.toolchain.node }, (project, checkout) =>
      stepRunner({ migration, row, checkout, project, node, lock, supervisor, answers }).run(migration.steps),
    )
    .finally(() => answers.size > 0 && supervisor.notebook.write(ANSWERS, Object.fromEntries(answers)));
  const trailers = made.models.map((work, index) => trailersOf(fixOf(work, index === 0 ? made.findings : [])));
  const message = [`${migration.title ?? migration.name}\n\nDrover-Migration: ${migration.name}`, ...trailers].join(
    '\n',
  );
  const fresh = await mirror.commit(made.tree, [base.commit], message);
  const { head: replaces = null } = await forge.inspect(row.target, branchOf(row), signal);
  const kept = replaces && (await keepPeoplesCommits(mirror, row, { base: base.commit, fresh, existing: replaces }));
  const { head, repairs, findings } = kept || { head: fresh, repairs: [], findings: [] };

  const [baseTree = '', tree = ''] = await mirror.treesOf(base.commit, head);
  return {
    ...{ base: base.commit, head, tree, baseTree, replaces, repairs, answers, models: made.models },
    findings: [...made.findings, ...made.models.map((work) => findingOf(fixOf(work))), ...findings],
    message: kept ? undefined : message,
  };
}

/** Drover's own words: a model's must not reach a commit message, where they could close issues or mention people. */
export function fixOf({ by, files }: ModelWork, findings: readonly Finding[] = []): MadeFix {
  return {
    skill: by,
    kind: 'model',
    summary: `Edit ${files.length === 1 ? '1 file' : `${files.length} files`}`,
    findings,
  };
}

/** The draft with one more fix, which is named in the commit and weighs on the risk. */
export async function withFix(mirror: Mirror, draft: Draft, fix: MadeFix & { tree: string }): Promise<Draft> {
  const { tree, summary, findings } = fix;
  const message = draft.message && `${draft.message}\n${trailersOf(fix)}`;
  const ownMessage = `${summary.replace(/\s+/g, ' ')}\n\n${trailersOf(fix)}`;
  const head = await mirror.commit(tree, [message ? draft.base : draft.head], message ?? ownMessage);
  return { ...draft, head, tree, message, findings: [...draft.findings, findingOf(fix), ...findings] };
}

export async function storeChange(
  { workspace }: Services,
  row: Row,
  { board, signal }: Context,
  { base, head, replaces, findings, repairs: earlier }: Draft,
  tried: Repair[],
): Promise<Change> {
  const mirror = workspace.mirror(row.target, signal);
  const { files, patch } = await mirror.diff(base, head);
  const [bundle, diff] = [await board.attach(await mirror.bundle(base, head)), await board.attach(patch)];
  const markers = MARKER.test(patch) ? await markersAdded(mirror, base, head) : [];
  return {
    base,
    head,
    replaces,
    files,
    findings: [...findings, ...markers],
    repairs: [...earlier, ...tried],
    bundle,
    diff,
  };
}
